"""Random tree rewrites, each applied at several places in real code.

A rule starts as a piece of one real statement. It is changed at random, with material from other statements; what the
change keeps becomes holes, and what it drops must be there for the rule to match.
"""

from __future__ import annotations

import collections
import dataclasses
import random
from collections.abc import Iterator, Sequence

from jaxcode.edits import rows
from jaxcode.edits.snippets import Node, Snippet

type Place = tuple[Snippet, Node]
type Bindings = dict[int, tuple[int, int]]

_MEMBERS = frozenset(["property", "attribute", "name", "function", "constructor", "key", "type"])  # fields
_CLOSERS = {"(": ")", "[": "]", "{": "}", "`": "`", "'": "'", '"': '"', "<": ">"}
_CANDIDATES, _MOST_NEW_TOKENS = 150, 9


@dataclasses.dataclass(eq=False)
class Part:
    """A node or a run of siblings. With children, it is `was` in the pattern and `now` in the template."""

    snippet: Snippet
    nodes: Sequence[Node]
    was: list[Part] = dataclasses.field(default_factory=list)
    now: list[Part] = dataclasses.field(default_factory=list)
    run: bool = False  # stands for any number of siblings
    hole: int = 0  # parts of one number must be equal; 0 where the text is fixed
    renamed: bool = False  # the rule is about this very token
    unless: str = ""  # a type that the hole doesn't take

    @property
    def text(self) -> str:
        return self.snippet.slice(self.nodes[0].lo, self.nodes[-1].hi)

    @property
    def tokens(self) -> list[str]:
        return self.snippet.tokens[self.nodes[0].lo : self.nodes[-1].hi]

    @property
    def optional(self) -> bool:
        """A semicolon needn't be there for a match."""
        return self.nodes[0].type == ";" and not self.run

    @property
    def space(self) -> str:
        return self.snippet.gaps[self.nodes[0].lo]

    def walk(self, side: str) -> Iterator[Part]:
        yield self
        for child in getattr(self, side):
            yield from child.walk(side)

    def ends(self, side: str) -> list[Part]:
        return [part for part in self.walk(side) if not part.was]


class Pool:
    """Statements of one language, and their nodes by type and by the slot of the parent that they fill."""

    def __init__(self, snippets: Sequence[Snippet], rng: random.Random) -> None:
        self.rng, self.snippets = rng, snippets
        self.by_type: dict[str, list[Place]] = collections.defaultdict(list)
        self.by_token: dict[str, list[Snippet]] = collections.defaultdict(list)
        slots: dict[tuple[str, str], dict[str, list[Place]]] = collections.defaultdict(dict)
        for snippet in snippets:
            for token in dict.fromkeys(snippet.tokens):
                self.by_token[token].append(snippet)
            for node in snippet.nodes[1:]:
                if _is_part(node):
                    self.by_type[node.type].append((snippet, node))
                    slots[_slot(node)].setdefault(node.type, []).append((snippet, node))
        self._slots = {slot: _weighted(kinds) for slot, kinds in slots.items()}
        sites, weights = _weighted({type: own for type, own in self.by_type.items() if own[0][1].named})
        self._sites = (
            sites,
            [each * (1 if own[0][1].children else 0.1) for own, each in zip(sites, weights, strict=True)],
        )

    def _draw(self, weighted: tuple[list[list[Place]], list[float]]) -> Place:
        return self.rng.choice(self.rng.choices(*weighted)[0])

    def site(self) -> Place:
        return self._draw(self._sites)

    def stand_in(self, node: Node) -> Place:
        """A node from elsewhere that stood where this one does."""
        return self._draw(self._slots[_slot(node)])


def _is_part(node: Node) -> bool:
    """Whether something else could stand in its place: not brackets and separators."""
    return (node.named or bool(node.field) or node.type.isalpha()) and node.type != "comment"


def _declares(node: Node) -> bool:
    return node.field in ("name", "parameter") and not node.parent.type.startswith(("member", "keyword", "qualified"))


def _slot(node: Node) -> tuple[str, str]:
    return node.parent.type, node.field or ("" if node.named else "keyword")


def _weighted(kinds: dict[str, list[Place]]) -> tuple[list[list[Place]], list[float]]:
    """Rare types are drawn more often than they occur."""
    return list(kinds.values()), [len(places) ** 0.6 for places in kinds.values()]


class Rule:
    """`draw` says whether it found one."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.rng = pool, pool.rng
        self.home, node = pool.site()
        self.pattern = self._cut(self.home, node, 1.0, 0.3)
        self.top = Part(self.home, [node], [self.pattern], [self.pattern])  # so that the whole can be replaced

    def _cut(self, snippet: Snippet, node: Node, chance: float, deeper: float) -> Part:
        part, children = Part(snippet, [node]), node.children
        if children and self.rng.random() < chance:
            part.was = [self._cut(snippet, child, deeper, deeper * 0.7) for child in children]
            if len(children) > 2 and _CLOSERS.get(children[0].type) == children[-1].type:
                if len(children) > 7 or self.rng.random() < 0.5:
                    part.was[1:-1] = [Part(snippet, children[1:-1], run=True)]
            part.now = list(part.was)
        return part

    def draw(self) -> bool:
        changes = (self._swap_token, self._graft, self._wrap, self._unwrap, self._exchange, self._insert, self._delete)
        wanted = self.rng.choices((1, 2, 3), (6, 3, 1))[0]
        for _ in range(3 * wanted):
            own = set(self.top.walk("was"))
            places = [(part, n) for part in self.top.walk("now") for n, child in enumerate(part.now) if child in own]
            places = [(part, n) for part, n in places if _is_part(part.now[n].nodes[0]) and not part.now[n].run]
            if wanted and places:
                wanted -= self.rng.choices(changes, (4, 10, 4, 2, 3, 3, 2))[0](*self.rng.choice(places))
        if self.rng.random() < 0.75:
            self._drop_context()
        self._generalise()
        new = [part for part in self.top.ends("now") if not part.hole and part not in set(self.top.ends("was"))]
        was, now = ([part.hole for part in self.top.ends(side) if part.hole] for side in ("was", "now"))
        # Rules that move nothing are the easiest to find, and histories are full of them.
        moves = now != [hole for hole in was if hole in now]
        chance = 1.0 if moves else min(0.15 + 0.25 * len(now), 0.6)
        return sum(len(part.tokens) for part in new) <= _MOST_NEW_TOKENS and self.rng.random() < chance

    def _swap_token(self, parent: Part, place: int) -> bool:
        node = parent.now[place].nodes[0]
        snippet, other = self.pool.stand_in(node)
        if fits := not node.children and other.hi - other.lo <= 3:
            parent.now[place].renamed = True
            parent.now[place] = Part(snippet, [other])
        return fits

    def _fill(self, like: Node, fillers: list[Part]) -> Part | None:
        """A new construct that could stand where `like` does, with the fillers among its children."""
        donor = self._cut(*self.pool.stand_in(like), 1.0, 0.45)
        spots = [(part, n) for part in donor.walk("now") for n, child in enumerate(part.now) if not child.was]
        spots = [(part, n) for part, n in spots if part.now[n].nodes[0].named]
        self.rng.shuffle(spots)
        spots.sort(key=lambda spot: not spot[0].now[spot[1]].nodes[0].children and self.rng.random() < 0.7)
        placed = 0
        for filler in fillers + [each for each in fillers if self.rng.random() < 0.2]:
            for part, n in spots:
                old = part.now[n].nodes[0]
                if old.field not in _MEMBERS - {"function"} or not filler.nodes[0].children:
                    part.now[n], placed = filler, placed + 1
                    spots.remove((part, n))
                    break
        return donor if placed else None

    def _graft(self, parent: Part, place: int) -> bool:
        old = parent.now[place]
        fillers = [part for part in old.ends("now") if part.nodes[0].named or part.run]
        fillers = [part for part in fillers if part.nodes[0].children or self.rng.random() < 0.7]
        if new := bool(old.was) and self._fill(old.nodes[0], fillers):
            parent.now[place] = new
        return bool(new)

    def _wrap(self, parent: Part, place: int) -> bool:
        old = parent.now[place]
        if new := old.nodes[0].named and self._fill(old.nodes[0], [old]):
            parent.now[place] = new
            old.unless = new.nodes[0].type if new.nodes[0].type != old.nodes[0].type else ""
        return bool(new)

    def _unwrap(self, parent: Part, place: int) -> bool:
        inner = [part for part in list(parent.now[place].walk("now"))[1:] if part.nodes[0].named]
        if inner:
            parent.now[place] = self.rng.choice(inner)
        return bool(inner)

    def _exchange(self, parent: Part, place: int) -> bool:
        """With another part, or else that part stands in both places."""
        own = parent.now[place]
        others = [(part, n) for part in self.top.walk("now") for n, child in enumerate(part.now) if not child.was]
        others = [(part, n) for part, n in others if part.now[n].nodes[0].named and part.now[n].text != own.text]
        if fits := bool(others) and not own.was and own.nodes[0].named:
            part, n = self.rng.choice([spot for spot in others if spot[0] is parent] or others)
            parent.now[place], part.now[n] = part.now[n], own if self.rng.random() < 0.8 else part.now[n]
        return fits

    def _insert(self, parent: Part, place: int) -> bool:
        """Something that another node of the type has at its start or its end, within any brackets."""
        target = parent.now[place] if parent.now[place].was else parent
        snippet, other = self.rng.choice(self.pool.by_type.get(target.nodes[0].type) or [(self.home, self.home.root)])
        skip = int(bool(other.children) and other.children[0].type in _CLOSERS)
        inner = other.children[skip : len(other.children) - skip]
        if target is self.top or len(inner) < 2:
            return False
        size = 2 if skip else self.rng.randint(1, min(2, len(inner) - 1))
        if self.rng.random() < 0.4:
            target.now.insert(skip, Part(snippet, inner[:size]))
        else:
            target.now.insert(len(target.now) - skip, Part(snippet, inner[-size:]))
        return True

    def _delete(self, parent: Part, place: int) -> bool:
        """With a separator beside it."""
        if fits := len(parent.now) > 1:
            marks = [n for n in (place - 1, place + 1) if 0 <= n < len(parent.now)]
            marks = [n for n in marks if parent.now[n].text in (",", ".", "=", ":")][:1]
            parent.now = [part for n, part in enumerate(parent.now) if n not in (place, *marks)]
        return fits

    def _drop_context(self) -> None:
        """Narrows the pattern to the lowest node that holds the whole change."""
        while self.top.now == [self.pattern] and self.pattern.was == self.pattern.now:
            changed = [child for child in self.pattern.was if any(part.was != part.now for part in child.walk("was"))]
            outside = set(self.pattern.walk("was")).difference(*(child.walk("was") for child in changed))
            if len(changed) != 1 or not outside.isdisjoint(changed[0].walk("now")):
                return
            self.pattern = changed[0]
            self.top.was, self.top.now = [self.pattern], [self.pattern]

    def _generalise(self) -> None:
        for part in list(self.pattern.walk("was")):
            if part.was and self.rng.random() < 0.6:
                self._loosen(part)
        kept, numbers = set(self.top.ends("now")), dict[str, int]()
        for part in self.pattern.ends("was"):
            node = part.nodes[0]
            if part.run or (node.named and node.children):
                chance = 1.0 if part in kept else 0.15
            elif part in kept:
                chance = (
                    (0.4 if node.field in _MEMBERS and not _declares(node) else 0.97)
                    if node.named
                    else 0.6 * bool(node.field)
                )
            else:  # a name that is declared here is arbitrary
                chance = (0.7 if _declares(node) else 0.1) * (node.type == "identifier" and not part.renamed)
            repeats = node.named and part.text in numbers
            if part is not self.pattern and not part.optional and (repeats or self.rng.random() < chance):
                part.hole = numbers.setdefault(part.text if not part.run else str(id(part)), len(numbers) + 1)

    def _loosen(self, part: Part) -> None:
        """The children beyond the one next to a change may be anything."""
        if part.was == part.now:
            return
        same = next(
            (n for n, pair in enumerate(zip(part.was[::-1], part.now[::-1], strict=False)) if pair[0] is not pair[1]), 0
        )
        tail = part.was[len(part.was) - same + 1 :] if same > 1 else []
        plain = all(not each.was and not each.run and list(self.top.walk("now")).count(each) == 1 for each in tail)
        if tail and plain and not any(each.run for each in part.was) and part.was[0].text not in _CLOSERS:
            rest = Part(part.snippet, [each.nodes[0] for each in tail], run=True)
            part.was[-len(tail) :], part.now[-len(tail) :] = [rest], [rest]

    def _match(self, part: Part, snippet: Snippet, nodes: Sequence[Node], bound: Bindings) -> bool:
        lo, hi = (nodes[0].lo, nodes[-1].hi) if nodes else (0, 0)
        if part.was:
            node, parts = nodes[0], part.was
            children = [child for child in node.children if child.type != ";"]
            parts = [each for each in parts if not each.optional]
            spare = len(children) - len(parts)
            if node.type != part.nodes[0].type or (spare < -1 if any(each.run for each in parts) else spare):
                return False
            at = 0
            for each in parts:
                size = 1 + spare * each.run
                if not self._match(each, snippet, children[at : at + size], bound):
                    return False
                at += size
            return True
        if not part.hole:
            return snippet.tokens[lo:hi] == part.tokens and (
                part is not self.pattern or nodes[0].type == part.nodes[0].type
            )
        if not part.run and (nodes[0].type == part.unless or nodes[0].named != part.nodes[0].named):
            return False
        first, last = bound.setdefault(part.hole, (lo, hi))
        return snippet.tokens[first:last] == snippet.tokens[lo:hi]

    def apply(self, snippet: Snippet) -> str | None:
        """The code with every match rewritten, inner ones too; None where there is none."""
        found: list[tuple[Node, Bindings]] = []
        for node in snippet.nodes:
            bound: Bindings = {}
            if node.type == self.pattern.nodes[0].type and self._match(self.pattern, snippet, [node], bound):
                found.append((node, bound))

        def span(lo: int, hi: int, first: int) -> str:
            for number, (node, bound) in enumerate(found[first:], first + 1):
                if lo <= node.lo and node.hi <= hi:
                    new = fill(self.top.now[0], bound, number)
                    if snippet.tokens[node.hi - 1] == ";" and self.pattern.was:
                        new = new.removesuffix(";") + ";"
                    elif self.pattern.text.endswith(";"):
                        new = new.removesuffix(";")
                    left = snippet.slice(lo, node.lo) + snippet.gaps[node.lo] * (lo < node.lo)
                    return _joined([left, new, snippet.gaps[node.hi] * (node.hi < hi) + span(node.hi, hi, number)])
            return snippet.slice(lo, hi)

        def fill(part: Part, bound: Bindings, first: int) -> str:
            if part.was:
                spaces = [each.space for each in part.was[1:]] + [" "] * len(part.now)
                return _joined([spaces[n - 1] * (n > 0) + fill(each, bound, first) for n, each in enumerate(part.now)])
            return span(*bound[part.hole], first) if part.hole else part.text

        return span(0, len(snippet.tokens), 0) if found else None

    def candidates(self) -> list[Snippet]:
        """Statements that may match. Those that don't are near misses."""
        fixed = [part.tokens[0] for part in self.pattern.ends("was") if not part.hole]
        typed = self.pool.by_type[self.pattern.nodes[0].type]
        rarest = min((self.pool.by_token[token] for token in fixed), key=len, default=self.pool.snippets)
        if len(rarest) < len(typed):
            return self.rng.sample(rarest, min(len(rarest), _CANDIDATES))
        return list(dict.fromkeys(snippet for snippet, _ in self.rng.sample(typed, min(len(typed), _CANDIDATES))))

    def near_miss(self) -> Snippet | None:
        tokens = [part.text for part in self.pattern.ends("was") if not part.hole and rows.is_word(part.text)]
        for _ in range(8):
            snippet, _ = self.rng.choice(self.pool.by_type[self.pattern.nodes[0].type])
            if tokens and self.rng.random() < 0.4:
                snippet = self.rng.choice(self.pool.by_token.get(self.rng.choice(tokens)) or [snippet])
            if self.apply(snippet) is None:
                return snippet
        return None


def _joined(pieces: Sequence[str]) -> str:
    text = ""
    for piece in pieces:
        text += " " * (text[-1:].isalnum() and piece[:1].isalnum()) + piece
    return text
