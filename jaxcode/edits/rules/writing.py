"""Writing a document with some places rewritten. All that a place keeps is copied from the source, gaps and all."""

import bisect
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxcode.edits.rules import facets, joins
from jaxcode.edits.rules.parts import BLOCKS, COMMENTS, PARENTHESES, STRINGS, Document, Part, indent_of
from jaxcode.edits.rules.patterns import HOLE, JOIN, RUN, TOKEN, TREE, Match, Rule, Template

_DELIMITED = (PARENTHESES, "argument", "template_substitution", "interpolation")
_TAKE_ASSIGNMENTS = (PARENTHESES, "expression_statement", "for_statement", "sequence_expression", "arguments")
_WORD = re.compile(rb"[\w$]{2}|\+\+|--")
_MAY_COMMENT = re.compile(rb"//|/\*|#")
_REST_OF_LINE = re.compile(rb"[ \t]*(\r?\n|\Z)?")
_ONE_REMARK = re.compile(rb",?\s*(?://|#)")
_RECENT = 8
_MOST_DOUBLINGS = 3  # nested rules that each write a hole twice
_LEVELS = re.compile(rb"\n(\t*)")


@dataclasses.dataclass(eq=False)
class Place:
    """Where a rule applies. One that is no tree's match has its new `text`."""

    start: int
    end: int
    belief: float
    number: int  # of the rule
    text: bytes = b""
    rule: Rule | None = None
    match: Match | None = None
    by_network: bool = False
    enclosed: bool = False  # the result is put in parentheses...
    guarded: frozenset[int] = frozenset()  # ...and so are these of its holes

    @property
    def order(self) -> tuple[int, int]:
        return self.start, -self.end if self.end > self.start else -self.start - (1 << 40)


class Mark(NamedTuple):
    """What must come out as one node of the new tree."""

    place: Place
    hole: int | None  # None for the whole result
    start: int
    end: int
    type: str


class _Item(NamedTuple):
    template: Template
    first: Part | None  # the children of the changed part that it stands for
    last: Part | None


class Writer:
    def __init__(self, document: Document, places: Sequence[Place]) -> None:
        self.document, self.source, self.out = document, document.source, bytearray()
        self.places = sorted(places, key=lambda place: place.order)
        self._starts = [place.start for place in self.places]
        self.marks: list[Mark] = []
        self.written: dict[Place, tuple[int, int]] = {}
        self._open: list[Place] = []
        self._copied: list[tuple[int, int]] = []
        self._shift = self._base = (b"", b"")  # an indentation in the source, and what it has become
        deleting = (place.match for place in places if place.match and place.rule and not place.rule.template)
        self._deleted = {part for match in deleting for part in match.parts}

    def write(self) -> bytes:
        self._copy(0, len(self.source))
        return bytes(self.out)

    def write_only(self, place: Place) -> bytes:
        self._place(place)
        return bytes(self.out)

    def _indent(self) -> bytes:
        return indent_of(self.out, self.out.rfind(b"\n") + 1)  # type: ignore[arg-type]

    def _verbatim(self, start: int, end: int) -> None:
        old, new = self._shift
        self._copied.append((start, end))
        if old != new and self.source.find(b"\n", start, end) >= 0:
            for string in self.document.nodes(STRINGS, start, end):  # the lines of a string are no indentation's
                if string.start_byte >= start or string.end_byte > start:
                    lo, hi = max(start, string.start_byte), min(end, string.end_byte)
                    self.out += self._shifted(self.source[start:lo]) + self.source[lo:hi]
                    start = max(start, hi)
            self.out += self._shifted(self.source[start:end])
        else:
            self.out += self.source[start:end]

    def _shifted(self, text: bytes) -> bytes:
        old, new = self._shift
        return re.sub(b"\n" + old + rb"(?![ \t]*\r?\n)", b"\n" + new, text)

    def _copy(self, start: int, end: int) -> None:
        """With the places inside it rewritten."""
        number = bisect.bisect_left(self._starts, start)
        while number < len(self.places) and (place := self.places[number]).start <= end:
            number += 1
            if place.start >= start and place.end <= end and place not in self._open:
                if self._open and place.start == place.end and place.start in (start, end):
                    continue
                if sum(bool(each.rule and each.rule.duplicates) for each in self._open) > _MOST_DOUBLINGS:
                    continue
                lo, hi = self._extent(place, start, end)
                self._verbatim(start, lo)
                self._place(place)
                start = hi
        self._verbatim(start, end)

    def _extent(self, place: Place, start: int, end: int) -> tuple[int, int]:
        """A statement that goes takes its line along, if it had that to itself."""
        if not place.match or place.match.parts[0] not in self._deleted or self._filler(place.match.parts[0]):
            return place.start, place.end
        rest = _REST_OF_LINE.match(self.source, place.end)
        assert rest
        if rest[1] is None:
            return place.start, min(end, rest.end())
        line = self.source[self.document.line_start(place.start) : place.start]
        lo = place.start - (len(line) - len(line.rstrip()))
        if line.strip():
            return max(start, lo), place.end
        return (lo, rest.end()) if lo >= start and rest.end() <= end else (place.start, place.end)

    def _filler(self, part: Part) -> bytes:
        """What must stand where the last statement of a body was."""
        if self.document.syntax.offside:
            last = (
                part.parent.type == "block" and not part.sibling(1) and self._deleted.issuperset(part.parent.children)
            )
            return b"pass" * last
        return b"{}" * (facets.role(part) != "statement")

    def _place(self, place: Place) -> None:
        start, copied = len(self.out), len(self._copied)
        if place.rule and place.match:
            first, base = place.match.parts[0], self._base
            self._base = (self._indent(), self.document.unit or place.rule.unit.encode())
            self._open.append(place)
            braced = len(place.rule.template) > 1 and facets.role(first) == "body"
            enclosed = place.enclosed or _hides_assignment(place.rule, first)
            self.out += b"{ " if braced else b"(" * enclosed
            self.out += (first.text + b": ") * (
                first.type.startswith("shorthand_")
                and place.rule.pattern[0].kind == HOLE
                and place.rule.template[0].kind != TREE
            )
            inner = len(self.out)
            self._children(place.rule.template, first.parent if len(place.match.parts) > 1 else None, False)
            if len(place.rule.template) == 1:
                root = place.rule.template[0]
                type = root.label if root.kind == TREE else ""
                self.marks += [Mark(place, None, inner, len(self.out), type)] * (root.kind != RUN)
            self.out += b" }" if braced else b")" * enclosed if place.rule.template else self._filler(first)
            self._open.pop()
            self._base = base
            self._part_words(start)
        else:
            self.out += place.text
        self.written[place] = start, len(self.out)
        if not self._open:
            self._rescue(place, start, self._copied[copied:])
            self._copied.clear()

    def _part_words(self, joint: int) -> None:
        """`return!x` must not become `returnBoolean(x)`."""
        if joint and _WORD.fullmatch(self.out, joint - 1, joint + 1):
            self._insert(joint, b" ")

    def _insert(self, offset: int, text: bytes) -> None:
        self.out[offset:offset] = text
        size = len(text)
        for number in range(len(self.marks) - 1, -1, -1):
            if (mark := self.marks[number]).end <= offset:
                break
            self.marks[number] = mark._replace(start=mark.start + size * (mark.start >= offset), end=mark.end + size)
        for place in itertools.takewhile(lambda place: self.written[place][1] > offset, reversed(self.written)):
            lo, hi = self.written[place]
            self.written[place] = lo + size * (lo >= offset), hi + size

    def _rescue(self, place: Place, start: int, copied: Sequence[tuple[int, int]]) -> None:
        """Comments from gaps that are gone: after the result if they can share a line, and else above its statement."""
        if not place.match or not _MAY_COMMENT.search(self.source, place.start, place.end):
            return
        first = place.match.parts[0]
        for comment in self.document.nodes(COMMENTS, place.start, place.end):
            (lo, hi), text = comment.byte_range, (comment.text or b"").rstrip()
            if lo < place.start or hi > place.end or any(a <= lo and hi <= b for a, b in copied):
                continue
            if text.startswith(b"/*") and b"\n" not in text:
                self.out += b" " + text
                continue
            outer = (part for part in (first, *first.ancestors()) if part.is_statement or part.parent is part)
            anchor = next((part for part in outer if self.document.starts_line(part.start)), first).start
            line = start
            for _ in range(self.source.count(b"\n", anchor, place.start) + 1):
                line = max(0, self.out.rfind(b"\n", 0, line))
            line += self.out[line : line + 1] == b"\n" and start > line
            text = self.document.indent(anchor) + text + self.document.newline
            self._insert(line, text)
            # The next comment goes below this one, and so is found by as many lines back.
            start += len(text)

    def _items(self, templates: Sequence[Template], home: Part | None) -> Iterator[_Item]:
        bindings = self._open[-1].match.bindings  # type: ignore[union-attr]
        for template in templates:
            if template.kind != RUN or bindings[template.variable or 0]:
                own = bindings[template.place] if template.place is not None else ()
                ends = [_child_of(home, part) for part in (*own[:1], *own[-1:])] or [None, None]
                yield _Item(template, *ends)

    def _children(self, templates: Sequence[Template], home: Part | None, delimited: bool) -> None:
        items = list(self._items(templates, home))
        for left, right in itertools.pairwise([None, *items]):
            assert right
            if left:
                self._gap(left, right, home, items)
            joint = len(self.out)
            self._item(right, delimited)
            if left and not (home.type if home else "").startswith(("string", "template")) and right.template.gap == "":
                if left.template.kind == TOKEN != right.template.kind and left.template.label.isalpha():
                    self._part_words(joint)

    def _gap(self, left: _Item, right: _Item, home: Part | None, items: Sequence[_Item]) -> None:
        gap, first = right.template.gap, right.first
        if (
            left.last
            and first
            and first.index == left.last.index + 1
            and not right.template.respaced
            and not self._is_copied(left.last.end, first.start)
        ):
            self._verbatim(left.last.end, first.start)
        elif home and home.is_list and home.type not in BLOCKS:
            self._separate(home, left, right, items)
        elif gap is None and first and (earlier := first.sibling(-1)):
            self._verbatim(earlier.end, first.start)
        else:
            self._spelled(" " if gap is None else gap)

    def _is_copied(self, start: int, end: int) -> bool:
        return (start, end) in self._copied[-_RECENT:] and bool(self.source[start:end].strip(b", \t\r\n"))

    def _separate(self, home: Part, left: _Item, right: _Item, items: Sequence[_Item]) -> None:
        """A list keeps its own layout, with a comma between any two elements, and each comment after its element."""
        own, opens, closes = home.children, left is items[0], right is items[-1]
        if opens and closes:
            return
        model = self._after(own[0] if opens or (len(own) < 4 and not closes) else own[-2] if closes else own[1])
        text = self.source[slice(*model)]
        comma = not opens and (
            not closes or text.lstrip().startswith(b",") or (home.type == "tuple" and len(items) == 3)
        )
        self.out += b"," * comma
        if len(own) == 2:
            self.out += b" " * (not (opens or closes) or items[-1].template.gap == " ")
        elif b"\n" in text:
            if left.last:
                lo, hi = self._after(left.last)
                remark = self.source[lo:hi].rpartition(b"\n")[0].rstrip()
                if _ONE_REMARK.match(remark):
                    self._verbatim(lo + len(remark) - len(remark.removeprefix(b",")), lo + len(remark))
                    self._copied.append((lo, hi if not self.source[lo:hi].rpartition(b"\n")[2].strip() else lo))
            self.out += self._shifted(self.document.newline + indent_of(text, text.rfind(b"\n") + 1))
        else:
            self.out += b" " * (text.endswith(b" ") if opens or closes else text != b",")

    def _after(self, part: Part) -> tuple[int, int]:
        return part.end, (part.sibling(1) or part).start

    def _spelled(self, text: str) -> None:
        indent, unit = self._base
        lines = _LEVELS.sub(lambda line: self.document.newline + indent + unit * len(line[1]), text.encode())
        self.out += re.sub(rb"[ \t]+(?=\r?\n)", b"", lines) if b"\n" in lines else lines

    def _item(self, item: _Item, delimited: bool) -> None:
        template, place = item.template, self._open[-1]
        assert place.match
        bindings = place.match.bindings
        if template.kind == TOKEN:
            self.out += template.label.encode()
        elif template.kind in (HOLE, RUN):
            self._hole(template, bindings[template.variable or 0], delimited)
        elif template.kind == JOIN:
            self._join(bindings[template.variable or 0][0], joins.Marks(*template.label.split()))
        else:
            twin = bindings[template.variable][0] if template.variable is not None else None
            outer = item.first if twin and item.first and item.first is not twin else None  # its parentheses
            if outer and twin:
                self._verbatim(outer.start, twin.start)
            brackets = template.children[0].label in ("(", "[") or bool(twin and twin.is_list)
            self._children(template.children, twin, brackets or template.label in _DELIMITED)
            if template.tail is not None:
                self._spelled(template.tail)
            elif (old := twin or bindings[template.place or 0][0]).children:
                self._verbatim(old.children[-1].end, old.end)
            if outer and twin:
                self._verbatim(twin.end, outer.end)

    def _join(self, chain: Part, marks: joins.Marks) -> None:
        """Outside JavaScript a hole's colon has a meaning, so parentheses stay; and the chain's own quote is safe."""
        join = joins.of(chain)
        assert join
        opener, closer = (re.sub("['\"]", join.quote.decode(), mark) for mark in marks[:2])
        self.out += opener.encode()
        for piece in join.pieces:
            if isinstance(piece, slice):
                self._copy(piece.start, piece.stop)
            else:
                inner = piece.bare if closer == "`" else piece
                guarded = closer != "`" and inner.type in ("conditional_expression", "lambda")
                self.out += marks.hole.encode() + b"(" * guarded
                self._copy(inner.start, inner.end)
                self.out += b")" * guarded + b"}"
        self.out += closer.encode()

    def _hole(self, template: Template, parts: Sequence[Part], delimited: bool) -> None:
        place, shift, moves = self._open[-1], self._shift, template.place != template.variable
        loose = delimited or (parts[0].field == "condition" and parts[0].parent.is_statement)
        first, last = (parts[0].bare,) * 2 if moves and loose and template.kind == HOLE else (parts[0], parts[-1])
        guarded = template.variable in place.guarded
        self.out += b"(" * guarded
        start = len(self.out)
        if moves:
            self._shift = self.document.indent(first.start), self._indent()
        opener = first.sibling(-1) if moves and template.kind == RUN and first.parent.type in BLOCKS else None
        remarks = self.source[opener.end : first.start].lstrip() if opener and not opener.named else b""
        self._copy(first.start - len(remarks), last.end)
        self._shift = shift
        if (
            first.named
            and not first.is_statement
            and (template.kind == HOLE or (not first.parent.is_list and first is last))
        ):
            self.marks.append(Mark(place, template.variable, start, len(self.out), template.label or first.type))
        self.out += b")" * guarded


def _hides_assignment(rule: Rule, old: Part) -> bool:
    """A new assignment whose value is used is put in parentheses, as formatters do."""
    assigns = len(rule.template) == 1 and rule.template[0].kind == TREE and "assignment" in rule.template[0].label
    return (
        assigns and "assignment" not in old.type and not old.is_statement and old.parent.type not in _TAKE_ASSIGNMENTS
    )


def _child_of(home: Part | None, part: Part) -> Part | None:
    """The part, or the parentheses around it."""
    while part.parent is not home and part.parent.type == PARENTHESES:
        part = part.parent
    return part if home and part.parent is home else None
