"""Strings that are joined by `+` or filled in by a format, rewritten as one with holes. One example stands for all."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jaxcode.edits.rules.parts import CONTENT, QUOTE, STRINGS, Part

_FIELDS = {"%": re.compile(rb"%s"), "format": re.compile(rb"\{(\d*)\}")}


class Marks(NamedTuple):
    opener: str
    closer: str
    hole: str  # its opening; a brace closes it


class Join(NamedTuple):
    form: str  # "+", "%" or "format"
    quote: bytes
    pieces: list[Part | slice]  # operands, and stretches of text


def _sign(part: Part) -> str:
    return part.children[1].type if len(part.children) == 3 and "binary" in part.type else ""


def _is_plain(part: Part) -> bool:
    simple = all(each.type == CONTENT or each.text in (b"'", b'"') for each in part.children)
    return part.type in ("string", "string_literal") and simple


def _inside(string: Part) -> slice:
    return slice(string.start + 1, string.end - 1)


def _of_sum(part: Part) -> Join | None:
    """What is added up before the first string may be numbers, and so stays one operand."""
    sums = []
    while _sign(part) == "+":
        sums.append(part)
        part = part.children[0]
    chain = [part, *(each.children[2] for each in reversed(sums))]
    first = next((n for n, each in enumerate(chain) if each.type in STRINGS), 0)
    chain = [sums[1 - first], *chain[first:]] if first > 1 else chain
    if not (strings := list(filter(_is_plain, chain))) or len(strings) == len(chain):
        return None
    return Join("+", strings[0].text[:1], [_inside(each) if _is_plain(each) else each for each in chain])


def _of_format(form: str, string: Part, values: Sequence[Part]) -> Join | None:
    """Only plain fields, which take each value once and in order."""
    source, inside = string.document.source, _inside(string)
    fields = list(_FIELDS[form].finditer(source, inside.start, inside.stop)) if _is_plain(string) else []
    in_order = all(not field.lastindex or field[1] in (b"", b"%d" % n) for n, field in enumerate(fields))
    by_position = not any("splat" in each.type or each.type == "keyword_argument" for each in values)
    if not fields or len(fields) != len(values) or not in_order or not by_position:
        return None
    if form == "%" and source.count(b"%", inside.start, inside.stop) > len(fields):
        return None
    ends = [inside.start, *(end for field in fields for end in field.span()), inside.stop]
    texts = [slice(*ends[n : n + 2]) for n in range(0, len(ends), 2)]
    return Join(
        form, string.text[:1], [texts[0], *(each for pair in zip(values, texts[1:], strict=True) for each in pair)]
    )


def _read(part: Part) -> Join | None:
    if _sign(part) == "+":
        return None if _sign(part.parent) == "+" else _of_sum(part)
    if _sign(part) == "%":
        string, _, values = part.children
        return _of_format("%", string, values.elements if values.type == "tuple" else [values])
    function, arguments = part.child("function"), part.child("arguments")
    if not function or not arguments or not function.children or not arguments.is_list:
        return None
    if function.text in (b"string.Format", b"String.Format") and arguments.elements:
        string, *rest = (each.children[-1] for each in arguments.elements)
        return _of_format("format", string, rest)
    return (
        _of_format("format", function.children[0], arguments.elements)
        if function.children[-1].text == b"format"
        else None
    )


def of(part: Part) -> Join | None:
    """If it is a whole chain or format, and no piece of it has a mark of the new string."""
    if not (join := _read(part)):
        return None
    texts = [part.document.source[each] for each in join.pieces if isinstance(each, slice)]
    if part.document.syntax.name in ("javascript", "typescript"):
        return None if any(mark in text for text in texts for mark in (b"`", b"${")) else join
    texts += [each.text for each in join.pieces if isinstance(each, Part)]
    return None if any(mark in text for text in texts for mark in (b"{", b"}", b"\n", join.quote)) else join


def marks(olds: Sequence[Part], news: Sequence[Part]) -> Marks | None:
    """Those of the new string, if it is made of just the pieces of the old code."""
    if len(olds) != 1 or len(news) != 1 or news[0].type not in STRINGS or not (join := of(olds[0])):
        return None
    own, source = news[0].children, olds[0].document.source
    holes = [each for each in own if each.children]
    new = (each.children[1].bare.key if each.children else each.key for each in own if each.type != QUOTE)
    old = (source[each] if isinstance(each, slice) else each.bare.key for each in join.pieces)
    if b"".join(old) != b"".join(new) or not holes or any(len(each.children) != 3 for each in holes):
        return None
    opener = b"".join(each.text for each in own[:-1] if each.type == QUOTE)
    return Marks(opener.decode(), own[-1].text.decode(), holes[0].children[0].text.decode())
