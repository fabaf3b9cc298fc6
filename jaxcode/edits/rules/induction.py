"""The pattern and the template of one change."""

import collections
import itertools
import re
from collections.abc import Sequence

from jaxcode.edits.rules import differences, facets, joins
from jaxcode.edits.rules.differences import Site
from jaxcode.edits.rules.parts import BLOCKS, COMMENTS, COMPOUND, CONTENT, Part
from jaxcode.edits.rules.patterns import HOLE, JOIN, RUN, SITE, TOKEN, TREE, Pattern, Template, token_of

KEPT, MOVED, DROPPED, OPTIONAL = "kept", "moved", "dropped", "optional"
_INDENTATION = re.compile(r"\n([ \t]*)")


class Outline:
    """What stays, what moves and what goes. Lists are open at both ends, and so is any part that is changed inside."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.bindings: dict[int, Sequence[Part]] = {SITE: site.olds}
        self.fates: dict[int, str] = {}  # of holes and runs
        self.uses: collections.Counter[int] = collections.Counter()  # by the template
        self.kept: dict[Part, Part] = {}  # these four are by the new part
        self.twins: dict[Part, Part] = {}
        self.sources: dict[Part, Part] = {}
        self._places: dict[Part, Part] = {}
        self.repeats: dict[Part, Part] = {}  # a part that goes, and the one that it is the same as
        self._variables: dict[Part, int] = {}
        self._ends: dict[Part, tuple[int, int]] = {}  # the runs at both ends of a twin
        self._runs: dict[Part, int] = {}  # of each element of a list that moves whole

        self.marks = joins.marks(site.olds, site.news)
        if self.marks:
            old = site.olds[0]
            children = tuple(
                Pattern(HOLE, self._own(part), part.field) if part.named else Pattern(TOKEN, self._own(part), part.type)
                for part in old.children
            )
            self.pattern: tuple[Pattern, ...] = (Pattern(TREE, self._own(old), old.type, children),)
            self.template: tuple[Template, ...] = (Template(JOIN, self.pattern[0].variable, " ".join(self.marks)),)
            return
        self._by_key = _by_key(site.olds), _by_key(site.news)
        self._align(site.olds, site.news)
        self._in_place, self._changed = set(self.kept.values()), {old: new for new, old in self.twins.items()}
        self._find_sources()
        self._needed = {*self.sources.values(), *self.repeats, *self.repeats.values()}
        self._opened = {outer for part in self._needed for outer in part.ancestors()}
        self.pattern = tuple(self._pattern(old, "", KEPT if old in self._in_place else DROPPED) for old in site.olds)
        self.template = self._templates(site.news)

    def _align(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        for gone, come in differences.aligned(olds, news):
            if len(gone) == len(come) == 1:
                old, new = gone[0], come[0]
                self._places[new] = old
                if old.key == new.key:
                    self.kept[new] = old
                elif differences.are_twins(old, new) and not self._moves(old, new):
                    self.twins[new] = old
                    self._align(old.children, new.children)

    def _moves(self, old: Part, new: Part) -> bool:
        """Whether the old part turns up elsewhere, and the new one is, or is made of, something from elsewhere."""
        olds, news = self._by_key
        if old.type in facets.ARGUMENTS:
            return any(part.elements and part.key in others for part, others in ((old, news), (new, olds)))
        return old.key in news and (new.key in olds or (old.is_statement and not old.is_list))

    def _find_sources(self) -> None:
        by_key, inner = self._by_key[0], [part for old in self.site.olds for part in old.walk()]
        taken = {part for old in self._in_place for part in old.walk()}
        todo = list(self.site.news)
        while todo:  # the largest first, so that a piece is never taken from what moves whole
            todo.remove(new := max(todo, key=lambda part: len(part.key)))
            if new in self.kept:
                continue
            fitting = [] if new in self.twins else [old for old in by_key.get(new.key, ()) if _may_copy(old, new)]
            again = [old for old in fitting if _is_chosen(old)]
            free = [old for old in again if old in self.sources.values()] or [
                old for old in fitting if old not in taken
            ]
            if free or again:
                self.sources[new] = min(free or again, key=lambda old: (old.type != new.type, len(old.children) == 1))
                taken.update(self.sources[new].walk())
            else:
                todo += new.children
        bound = {*self._in_place, *self.sources.values()}
        taken.update(outer for part in bound for outer in part.ancestors())
        bound |= {part for old in self._in_place for part in old.walk() if _is_chosen(part)}
        for part in inner:
            if part not in taken and part not in self._changed and (_is_chosen(part) or facets.is_member_name(part)):
                if same := next((other for other in by_key[part.key] if other in bound), None):
                    self.repeats[part] = same
                    taken.update(part.walk())
                elif _is_temporary(part) and len(by_key[part.key]) > 1 and part.key not in self._by_key[1]:
                    bound.add(part)

    def _variable(self, parts: Sequence[Part], fate: str = "") -> int:
        variable = len(self.bindings) - 1
        self.bindings[variable] = parts
        self.fates |= {variable: fate} if fate else {}
        return variable

    def _own(self, part: Part, fate: str = "") -> int:
        if part not in self._variables:
            self._variables[part] = self._variable([part], fate)
        return self._variables[part]

    def _fate(self, old: Part, otherwise: str) -> str:
        if old in self._in_place or old in self.sources.values():
            return KEPT if old in self._in_place else MOVED
        return otherwise if self._in_place.isdisjoint(old.ancestors()) else KEPT

    def _pattern(self, old: Part, field: str, around: str) -> Pattern:
        if old in self.repeats:
            same = self.repeats[old]
            return Pattern(HOLE, self._own(same, self._fate(same, DROPPED)), field)
        fate = self._fate(old, around)
        if old in self._changed or (old in self._opened and fate != DROPPED):
            return self._twin(old, fate)
        if not old.named and not (fate == MOVED or (fate == KEPT and old.field.startswith("operator"))):
            return Pattern(TOKEN, self._own(old), token_of(old))
        if old not in self._opened:
            return Pattern(HOLE, self._own(old, fate), field)
        if old.bare is not old and old not in self.site.olds:
            inner = self._pattern(old.bare, field, DROPPED)
            self._variables[old] = inner.variable
            return inner
        return self._rebuilt(old)

    def _twin(self, old: Part, fate: str) -> Pattern:
        """Only the children from the first to the last that changes are spelled out."""
        variable, elements, new = (
            self._own(old, "" if old in self._changed else fate),
            old.elements,
            self._changed.get(old),
        )
        inner = DROPPED if new else fate

        def is_plain(part: Part) -> bool:
            return (not new or part in self._in_place) and part not in self._needed and part not in self._opened

        def plain(step: int) -> int:
            pairs = zip(elements[::step], (new or old).elements[::step], strict=False)
            return len(list(itertools.takewhile(lambda pair: is_plain(pair[0]) and same(*pair), pairs)))

        def same(one: Part, other: Part) -> bool:
            return not new or self.kept.get(other) is one

        lo = plain(1)
        hi = max(lo, len(elements) - plain(-1))
        opener = [Pattern(TOKEN, self._own(each), each.type) for each in old.children[:1] if old.is_list]
        first = Pattern(RUN, self._variable(elements[:lo], KEPT))
        middle = [self._pattern(each, each.field, inner) for each in elements[lo:hi]]
        last = Pattern(RUN, self._variable(elements[hi:], KEPT))
        closer = [Pattern(TOKEN, self._own(each), each.type) for each in old.children[-1:] if old.is_list]
        self._ends[old] = first.variable, last.variable
        return Pattern(TREE, variable, old.type, (*opener, first, *middle, last, *closer))

    def _rebuilt(self, old: Part) -> Pattern:
        variable, children = self._own(old), list[Pattern]()
        together = self._moves_whole(old)
        # A function expression's name is mostly a mere label, so one with it and one without count as the same.
        label = old.child("name") if old.type == "function_expression" else None
        for child in old.children:
            if together and child in old.elements:
                if child is old.elements[0]:
                    children.append(Pattern(RUN, self._variable(old.elements, MOVED)))
                self._runs[child] = children[-1].variable
            elif child is not label or child in self._needed:
                children.append(self._pattern(child, child.field, DROPPED))
            if old.type == "function_expression" and child.type == "function" and label not in self._needed:
                children.append(Pattern(RUN, self._variable([label] if label else [], OPTIONAL)))
        return Pattern(TREE, variable, old.type, tuple(children))

    def _moves_whole(self, old: Part) -> bool:
        news = [new for each in old.elements for new, source in self.sources.items() if source is each]
        if not (old.is_list or old.type in BLOCKS) or len(news) != len(old.elements) or not news:
            return False
        home = news[0].parent
        fits = home.type in BLOCKS if old.type in BLOCKS else home.is_list and len(news) > 1
        apart = self._opened | set(self.repeats.values())
        in_order = home.children[news[0].index : news[0].index + len(news)] == news
        return fits and in_order and apart.isdisjoint(old.elements)

    def _templates(self, news: Sequence[Part]) -> tuple[Template, ...]:
        found: list[Template] = []
        for new in news:
            run = self._runs.get(self.sources.get(new, new))
            if run is None or not found or found[-1].variable != run:
                own = self._template(new) if run is None else self._copy(RUN, run)
                found.append(self._placed(own, new))
        return tuple(found)

    def _placed(self, template: Template, new: Part) -> Template:
        place, left = self._places.get(new), new.sibling(-1)
        gap = self._gap(new, left.end, new.start) if left else None
        respaced = False
        if place and left and (old_left := place.sibling(-1)) and not (new in self.kept and left in self.kept):
            respaced = self._gap(place, old_left.end, place.start) != gap
        where = template.variable if template.kind == RUN and new in self.kept else self._variables.get(place or new)
        return template._replace(place=where, gap=gap, respaced=respaced)

    def _copy(self, kind: str, variable: int, label: str = "") -> Template:
        self.uses[variable] += 1
        return Template(kind, variable, label)

    def _template(self, new: Part) -> Template:
        if old := self.kept.get(new) or self.sources.get(new):
            becomes = new.type if CONTENT in (old.type, new.type) and old.type != new.type else ""
            return self._copy(HOLE, self._variables[old], becomes)
        if not new.children:
            return Template(TOKEN, None, new.text.decode())
        twin, place = self.twins.get(new), self._places.get(new)
        if not twin and self._are_incidental(new):
            return self._template(new.bare)
        tail: str | None = self._gap(new, new.children[-1].end, new.end)
        if place and place.children and place.is_statement == new.is_statement:
            tail = None if self._gap(place, place.children[-1].end, place.end) == tail and (twin or tail) else tail
        if not twin:
            return Template(TREE, None, new.type, self._templates(new.children), tail=tail)
        first, last = self._ends[twin]
        elements, brackets = new.elements, new.is_list
        lo, hi = len(self.bindings[first]), len(elements) - len(self.bindings[last])
        ends = [
            self._placed(self._copy(RUN, run), own[0]) if own else self._copy(RUN, run)._replace(place=run)
            for run, own in ((first, elements[:lo]), (last, elements[hi:]))
        ]
        opener, closer = (self._templates([new.children[end]] * brackets) for end in (0, -1))
        children = (*opener, ends[0], *self._templates(elements[lo:hi]), ends[1], *closer)
        return Template(TREE, self._variables[twin], new.type, children, tail=tail)

    def _are_incidental(self, new: Part) -> bool:
        """Parentheses that this example's own operands called for. They are put back wherever they are needed."""
        source = self.sources.get(new.bare)
        if new.bare is new or (new.parent.is_statement and new.field in ("condition", "value")):
            return False
        return source not in self.site.olds and bool(source or new in self.site.news)

    def _gap(self, part: Part, start: int, end: int) -> str:
        """Without the comments that the example had before, and with its indentation in levels."""
        document = part.document
        gap, old = document.source[start:end], self.site.homes[0].document
        if gap.strip(b" \t\n,;"):
            for comment in document.nodes(COMMENTS, start, end):
                if comment.text and comment.text in old.source:
                    gap = re.sub(rb"[ \t]*%s(?:\n(?=\s*\n))?" % re.escape(comment.text), b"", gap)
                    gap = re.sub(rb"\n\s*\n", b"\n", gap)
        first = (self.site.olds if document is old else self.site.news)[0]
        base, unit = document.indent(first.start).decode(), document.unit.decode() or "\t"
        return _INDENTATION.sub(lambda line: "\n" + line[1].removeprefix(base).replace(unit, "\t"), gap.decode())


def _by_key(tops: Sequence[Part]) -> dict[bytes, list[Part]]:
    found: dict[bytes, list[Part]] = {}
    for part in (part for top in tops for part in top.walk()):
        found.setdefault(part.key, []).append(part)
    return found


def _may_copy(old: Part, new: Part) -> bool:
    if not new.named:
        return old.field == new.field == "operator" and (old.raw.type in COMPOUND) != (new.raw.type in COMPOUND)
    return old.type == new.type or all(facets.is_identifier(part) or part.type == CONTENT for part in (old, new))


def _is_temporary(part: Part) -> bool:
    return (
        not part.children and part.field in ("left", "name") and part.parent.type.endswith(("assignment", "declarator"))
    )


def _is_chosen(part: Part) -> bool:
    """Whether finding it twice is no coincidence."""
    large = bool(part.children) and not part.is_list and not facets.is_constant(part)
    return facets.is_variable(part) or large or (facets.is_identifier(part) and facets.role(part) == "callee")
