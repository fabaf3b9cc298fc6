"""A rule: a pattern that must fit, conditions that it may or may not need, and a template.

One example has many generalisations. Rather than list them, a rule keeps everything that its examples have in common,
each fact with the chance that the edit depends on it. A place is believed in as far as the facts that it breaks may
not matter.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from jaxcode.edits.rules import facets
from jaxcode.edits.rules.parts import COMPOUND, FRAGMENTS, PARENTHESES, QUOTE, STRINGS, Document, Part

HOLE, RUN, TOKEN, TREE, JOIN = "hole", "run", "token", "tree", "join"
SITE, WHOLE = -1, 1000  # the variable of a place's first part; the index of a run as a whole
FIRM, LEAST = 0.85, 0.15  # a condition this heavy rules a place out, since none is considered below the second
_MOST_TRIES, _DEEPEST = 200, 8
_BYTES_A_USE = 1500  # a query reads this many in the time that it takes to look at one use of an anchor

type Bindings = Mapping[int, Sequence[Part]]


class Pattern(NamedTuple):
    """A hole takes one part, and a run any number. Holes with the same variable must hold the same tokens."""

    kind: str
    variable: int
    label: str = ""  # a token's text, a tree's type, or the field of a hole
    children: tuple[Pattern, ...] = ()


class Template(NamedTuple):
    """A hole or a run is copied. A tree that has a variable is that part, changed inside.

    A join is one string made of a chain of `+` or of a format; its label has the marks of such a string.
    """

    kind: str
    variable: int | None
    label: str = ""  # a token's text, or the type that the result must have
    children: tuple[Template, ...] = ()
    place: int | None = None  # the variable of the part where it stands
    gap: str | None = None  # before it in the example, with a tab for each level of indentation
    respaced: bool = False  # the example changed that gap
    tail: str | None = None  # after the children; None for that of the part where it stands


class Subject(NamedTuple):
    variable: int
    element: int = 0  # of a run; below zero, from its end


class Condition(NamedTuple):
    subject: Subject
    facet: str
    values: frozenset[str]
    weight: float  # the chance that it matters
    excludes: bool = False  # the values are those that it must not have

    def value(self, bindings: Bindings) -> str:
        parts, element = bindings[self.subject.variable], self.subject.element
        if element == WHOLE:
            return str(len(parts)) + "*" * any(facets.form(part) == "spread" for part in parts)
        return facets.value(self.facet, parts[element]) if -len(parts) <= element < len(parts) else ""

    def holds(self, bindings: Bindings) -> bool:
        return (self.value(bindings) in self.values) != self.excludes


class Match(NamedTuple):
    parts: Sequence[Part]
    bindings: Bindings
    belief: float


@dataclasses.dataclass(frozen=True, eq=False)
class Rule:
    pattern: tuple[Pattern, ...]  # siblings, of which there is mostly one
    template: tuple[Template, ...]
    conditions: tuple[Condition, ...]
    unit: str = "  "  # of indentation, for a file that shows none
    text: str = ""

    def __str__(self) -> str:
        return self.text

    @functools.cached_property
    def size(self) -> int:
        return sum(each.kind in (TOKEN, TREE) for each in flat(self.pattern))

    @functools.cached_property
    def duplicates(self) -> bool:
        copied = [each.variable for each in flat(self.template) if each.kind in (HOLE, RUN)]
        return len(copied) > len(set(copied))

    @functools.cached_property
    def _weighty(self) -> list[Condition]:
        return sorted((each for each in self.conditions if each.weight >= 0.1), key=lambda each: -each.weight)

    @functools.cached_property
    def anchors(self) -> list[tuple[bytes, ...]]:
        """Every place has one token of each of these."""
        found: list[tuple[str, ...]] = [(each.label,) for each in flat(self.pattern) if each.kind == TOKEN]
        for each in self.conditions:
            if each.weight >= FIRM and each.facet in ("text", "name", "owner") and not each.excludes:
                found.append(tuple(max(value.replace(",", " ").split() or [""], key=len) for value in each.values))
        plain = (own for own in found if all(own) and not any('"' in token for token in own))
        return sorted({tuple(token.encode() for token in own) for own in plain}, key=lambda own: -min(map(len, own)))

    def may_match(self, source: bytes) -> bool:
        return all(any(token in source for token in tokens) for tokens in self.anchors)

    def belief(self, bindings: Bindings) -> float:
        """The facts of one part tend to break together, so only its heaviest counts."""
        belief, broken = 1.0, set()
        for condition in self._weighty:
            if condition.subject not in broken and not condition.holds(bindings):
                broken.add(condition.subject)
                if (belief := belief * (1 - condition.weight)) < LEAST:
                    break
        return belief

    def match(self, first: Part) -> Match | None:
        """The most believable way in which the pattern fits the parts from this one on."""
        root = self.pattern[0]
        if root.label != first.type and root.kind == TREE and KIN.get(root.label) != first.type:
            return None
        parts = first.parent.children[first.index : first.index + len(self.pattern)]
        if not parts or not first.named or any(part.raw.has_error for part in parts):
            return None
        if root.kind == HOLE and first.type == PARENTHESES:  # what it holds is tried by itself
            return None
        ways = itertools.islice(_fit(self.pattern, parts, {SITE: parts}, 0, 0), _MOST_TRIES)
        best = max((Match(parts, way, self.belief(way)) for way in ways), key=lambda each: each.belief, default=None)
        return best if best and best.belief >= LEAST else None

    def matches(self, document: Document) -> Iterator[Match]:
        if self.may_match(document.source):
            yield from filter(None, map(self.match, self._candidates(document)))

    def _candidates(self, document: Document) -> Iterator[Part]:
        """Those around each use of the rarest anchor; or where that is common, those that a query finds."""
        uses = [sum(map(document.source.count, tokens)) for tokens in self.anchors]
        if uses and (min(uses) * _BYTES_A_USE < len(document.source) or self.pattern[0].kind != TREE):
            return self._around(document, self.anchors[uses.index(min(uses))])
        if self.pattern[0].kind == TREE:
            return document.parts(_with_kin(self.pattern[0].label), _telling_child(self.pattern[0]))
        if any(each.values == {"body"} and each.weight >= FIRM and not each.excludes for each in self.conditions):
            return (part for outer in document.parts(facets.BODIES) for part in outer.children)
        return document.root.walk()

    def _around(self, document: Document, tokens: Sequence[bytes]) -> Iterator[Part]:
        seen, reach = set[Part](), _DEEPEST + _depth(self.pattern)
        for token in tokens:
            start = -1
            while (start := document.source.find(token, start + 1)) >= 0:
                leaf = document.tree.root_node.descendant_for_byte_range(start, start + len(token))
                if leaf and (leaf.end_byte - leaf.start_byte == len(token) or leaf.type in _HOLD_TOKENS):
                    inner = document.at(start)
                    for part in itertools.islice(itertools.chain([inner], inner.ancestors()), reach):
                        for back in range(len(self.pattern)):
                            if (first := part.sibling(-back)) and first not in seen:
                                seen.add(first)
                                yield first


# The second is how a C# method parses outside a class.
_PAIRS = {"lexical_declaration": "variable_declaration", "local_function_statement": "method_declaration"}
KIN = _PAIRS | {other: one for one, other in _PAIRS.items()}
_HOLD_TOKENS = FRAGMENTS | COMPOUND | {"string", "string_literal", "regex", "regex_pattern", "verbatim_string_literal"}


def _with_kin(type: str) -> frozenset[str]:
    return frozenset([type, KIN.get(type, type)])


def _telling_child(tree: Pattern) -> frozenset[str] | None:
    """The types of which a match must have a child. The sign of an assignment is no single node."""
    signs = [each.label for each in tree.children if each.kind == TOKEN and "assignment" not in tree.label]
    inner = [each.label for each in tree.children if each.kind == TREE]
    if inner:
        return _with_kin(inner[0]) | {PARENTHESES}
    return frozenset(signs[:1]) if signs and tree.label not in STRINGS else None


def are_kin(one: Part, other: Part) -> bool:
    return one.type == other.type or KIN.get(one.type) == other.type


def flat[T: (Pattern, Template)](trees: Sequence[T]) -> Iterator[T]:
    for tree in trees:
        yield tree
        yield from flat(tree.children)


def _depth(patterns: Sequence[Pattern]) -> int:
    return max((1 + _depth(each.children) for each in patterns), default=0)


def token_of(part: Part) -> str:
    """Either quote matches the other."""
    return part.text.decode().replace("'", '"') if part.type == QUOTE else part.text.decode()


def _fit(patterns: Sequence[Pattern], parts: Sequence[Part], bound: Bindings, i: int, j: int) -> Iterator[Bindings]:
    """Each way in which the patterns from `i` on take all the parts from `j` on."""
    if i == len(patterns):
        if j == len(parts):
            yield bound
        return
    kind, variable, label, children = patterns[i]
    if kind == RUN:
        later = [each.kind == RUN for each in patterns[i + 1 :]]
        most = len(parts) - later.count(False)
        for end in range(j if any(later) else max(j, most), most + 1):
            yield from _fit(patterns, parts, {**bound, variable: parts[j:end]}, i + 1, end)
        return
    if j == len(parts):
        return
    part = parts[j]
    if kind == TREE:
        part = part if label == PARENTHESES else part.bare
        if label in (part.type, KIN.get(part.type)):
            for inner in _fit(children, part.children, {**bound, variable: (part,)}, 0, 0):
                yield from _fit(patterns, parts, inner, i + 1, j + 1)
    elif kind == TOKEN:
        if not part.named and token_of(part) == label:
            yield from _fit(patterns, parts, {**bound, variable: (part,)}, i + 1, j + 1)
    elif label == part.field if label else part.named:
        if variable not in bound:
            yield from _fit(patterns, parts, {**bound, variable: (part,)}, i + 1, j + 1)
        elif bound[variable][0].bare.key == part.bare.key:
            yield from _fit(patterns, parts, bound, i + 1, j + 1)
