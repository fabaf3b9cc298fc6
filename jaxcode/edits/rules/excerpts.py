"""A change within the statement around it, as a network or a reader is shown it."""

from collections.abc import Sequence

from jaxcode.edits.data import statements
from jaxcode.edits.rules import book, checking, facets
from jaxcode.edits.rules.differences import Site
from jaxcode.edits.rules.parts import BLOCKS, Document, Part
from jaxcode.edits.rules.writing import Place

LARGEST = 240  # bytes around a smaller change


def window(parts: Sequence[Part]) -> tuple[int, int]:
    """The statement around some parts, if it is small; and else as much of it as is."""
    start, end = parts[0].start, parts[-1].end
    for part in (parts[0], *parts[0].ancestors()):
        if part.end - part.start > LARGEST or (part.type in BLOCKS and part is not parts[0]):
            break
        if part.is_statement or part.type.endswith(("expression", "call")):
            start, end = min(start, part.start), max(end, part.end)
        if part.is_statement and facets.role(part) == "statement":
            break
    return start, end


def alone(document: Document, start: int, text: bytes) -> str:
    """Without the indentation of the line where it starts."""
    return statements.dedented([(document.indent(start) + text).decode().replace("\r", "")])


def _both(document: Document, around: tuple[int, int], span: tuple[int, int], new: bytes) -> tuple[str, str]:
    (start, end), source = around, document.source
    after = source[start : span[0]] + new + source[span[1] : end]
    return alone(document, start, source[start:end]), alone(document, start, after)


def of_site(site: Site) -> tuple[str, str]:
    new = site.homes[1].document.source[site.news[0].start : site.news[-1].end] if site.news else b""
    return _both(site.homes[0].document, window(site.olds), (site.olds[0].start, site.olds[-1].end), new)


def of_place(document: Document, place: Place) -> tuple[str, str]:
    """Of words, their line."""
    if not place.match:
        end = document.source.find(b"\n", place.end)
        start = min(place.start, document.line_start(place.start) + len(document.indent(place.start)))
        return _both(document, (start, len(document.source) if end < 0 else end), (place.start, place.end), place.text)
    before, after = _both(
        document, window(place.match.parts), (place.start, place.end), book.result_of(document, place)
    )
    if place.rule:  # made again within the excerpt, where its parentheses are quick to check
        small = Document(before.encode(), document.syntax)
        size, rule = len(b"".join(document.source[place.start : place.end].split())), place.rule
        own = [
            each
            for each in book.places_of(rule, place.number, small)
            if len(b"".join(small.source[each.start : each.end].split())) == size
        ]
        if len(own) == 1 and (checked := checking.rewrite(small, own)).done:
            return before, checked.document.source.decode()
    return before, after
