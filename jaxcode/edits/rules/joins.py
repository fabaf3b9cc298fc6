"""Strings joined by `+`, rewritten as one with holes. One example stands for chains of any length."""

from collections.abc import Sequence
from typing import NamedTuple

from jaxcode.edits.rules.parts import CONTENT, QUOTE, STRINGS, Part


class Marks(NamedTuple):
    opener: str
    closer: str
    hole: str  # its opening; a brace closes it


def _is_sum(part: Part) -> bool:
    return len(part.children) == 3 and part.children[1].type == "+" and "binary" in part.type


def _is_plain(part: Part) -> bool:
    simple = all(each.type == CONTENT or each.text in (b"'", b'"') for each in part.children)
    return part.type in ("string", "string_literal") and simple


def operands(part: Part) -> list[Part]:
    """What is added up before the first string may be numbers, and so stays one operand."""
    found = []
    while _is_sum(part):
        found.append(part)
        part = part.children[0]
    chain = [part, *(each.children[2] for each in reversed(found))]
    first = next((n for n, each in enumerate(chain) if each.type in STRINGS), 0)
    return [found[-(first - 1)], *chain[first:]] if first > 1 else chain


def pieces(part: Part) -> list[Part]:
    """The contents of its strings, and its other operands."""
    return [each for own in operands(part) for each in ([own] if not _is_plain(own) else own.children[1:-1])]


def can_join(part: Part) -> bool:
    """Whether it is a whole chain of strings and other things, none of which has a mark of the new string."""
    own = operands(part)
    if not _is_sum(part) or _is_sum(part.parent) or not any(map(_is_plain, own)) or all(map(_is_plain, own)):
        return False
    if part.document.syntax.name in ("javascript", "typescript"):
        return not any(mark in each.text for each in pieces(part) if each.type == CONTENT for mark in (b"`", b"${"))
    quote = next(each for each in own if _is_plain(each)).text[:1]
    return not any(mark in each.text for each in pieces(part) for mark in (b"{", b"}", b"\n", quote))


def marks(olds: Sequence[Part], news: Sequence[Part]) -> Marks | None:
    """Those of the new string, if it is made of just the pieces of the old chain."""
    if len(olds) != 1 or len(news) != 1 or news[0].type not in STRINGS or not can_join(olds[0]):
        return None
    own = news[0].children
    holes = [each for each in own if each.children]
    inner = [each.children[1] if each.children else each for each in own if each.type != QUOTE]
    old, new = (b"".join(each.bare.key for each in side) for side in (pieces(olds[0]), inner))
    if old != new or not holes or any(len(each.children) != 3 for each in holes):
        return None
    opener = b"".join(each.text for each in own[:-1] if each.type == QUOTE)
    return Marks(opener.decode(), own[-1].text.decode(), holes[0].children[0].text.decode())
