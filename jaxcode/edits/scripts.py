"""An edit as a script: spans copied from the old snippet, and new tokens between them.

One kind of edit should give one script wherever it is made, whatever the code that it moves. So the two sides are
aligned by their trees, and punctuation is never matched by chance.
"""

import collections
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from jaxcode.edits.snippets import Node, Snippet

type Script = list[range | str]
type Spacing = Mapping[str, Sequence[tuple[str, str]]]  # the white space before and after each use of a new token

NEW = -1
_OPENERS = ("(", "[", "{")
_LARGEST_MOVED = 200  # tokens; this keeps the work linear in deep trees


class _Aligner:
    def __init__(self, old: Snippet, new: Snippet) -> None:
        self.old, self.new = old, new
        self.origins = [NEW] * len(new.tokens)
        self.used = [False] * len(old.tokens)
        self.sources: dict[str, list[Node]] = collections.defaultdict(list)
        for node in old.nodes[1:]:
            if _movable(node):
                self.sources[old.key(node)].append(node)
        self.copied: set[tuple[int, int]] = set()

    def run(self) -> list[int]:
        pairs, rebuilt = [(self.old.root, self.new.root)], list[tuple[Node, Node]]()
        while pairs:
            pairs += self._pair_children(*pairs.pop(), rebuilt)
        while rebuilt:  # level by level, and the largest first, so that a part never takes the place of a whole
            level, rebuilt = sorted(rebuilt, key=lambda pair: pair[1].lo - pair[1].hi), []
            for place, node in level:
                if source := self._source(place, node):
                    self._copy(source, node)
                else:
                    rebuilt += [(place, child) for child in node.children]
        self._widen()
        return self.origins

    def _copy(self, source: Node, node: Node) -> None:
        self.origins[node.lo : node.hi] = range(source.lo, source.hi)
        self.used[source.lo : source.hi] = [True] * (source.hi - source.lo)
        self.copied.add((source.lo, source.hi))

    def _pair_children(self, old: Node, new: Node, rebuilt: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
        """Keeps the children that are equal. Gives those that were changed inside; the rest are to be rebuilt."""
        numbers: dict[str, int] = {}
        olds = [numbers.setdefault(self.old.key(child), len(numbers)) for child in old.children]
        news = [numbers.setdefault(self.new.key(child), len(numbers)) for child in new.children]
        left: list[tuple[list[Node], list[Node]]] = [([], [])]
        for tag, old_lo, old_hi, new_lo, new_hi in Indel.opcodes(olds, news).as_list():
            gone, come = old.children[old_lo:old_hi], new.children[new_lo:new_hi]
            if tag == "equal":
                for source, node in zip(gone, come, strict=True):
                    self._copy(source, node)
                left.append(([], []))
            else:
                left[-1][0].extend(gone)
                left[-1][1].extend(come)
        pairs = []
        for gone, come in left:
            for node in come:
                twin = next((each for each in gone if each.type == node.type and each.children), None)
                if twin and node.children and not self._moved(twin, node):
                    pairs.append((twin, node))
                    del gone[: gone.index(twin) + 1]
                else:
                    rebuilt.append((gone[0] if len(gone) == 1 else old, node))
        return pairs

    def _moved(self, twin: Node, node: Node) -> bool:
        """Whether the new node is some old one that has moved, or is a wrapping around its twin."""
        # In `g(a)` to `g(f(a))` the brackets stay, and it is `a` that is wrapped, as it is in `g(x, a)`.
        bracketed = twin.children[0].type in _OPENERS
        for source in self.sources.get(self.new.key(node), ()) if _movable(node) else ():
            if self._is_free(source) and not (bracketed and (source.type != node.type or _holds(twin, source))):
                return True
        size, key = twin.hi - twin.lo, self.old.key(twin)
        inner = self.new.inside(node) if node.hi - node.lo > size and not bracketed else ()
        return any(each.hi - each.lo == size and self.new.key(each) == key for each in inner)

    def _source(self, place: Node, node: Node) -> Node | None:
        """What the edit freed comes first. A literal or a member's name found elsewhere is there by chance."""

        def rank(source: Node) -> tuple[int, int]:
            free, within = self._is_free(source), _holds(place, source)
            if free and _holds(place.parent, source):
                tier = 0 if within else 1
            elif within and (source.lo, source.hi) in self.copied and source.named:
                tier = 2
            elif free and source.named:
                tier = 3
            else:
                tier = 4 if node.type == source.type == "identifier" or len(node.children) > 3 else 5
            return tier, abs(source.lo - place.lo)

        best = min(self.sources.get(self.new.key(node), ()), key=rank, default=None) if _movable(node) else None
        return best if best and rank(best)[0] < 5 else None

    def _is_free(self, source: Node) -> bool:
        return not any(self.used[source.lo : source.hi])

    def _widen(self) -> None:
        """A new token beside a copied span is the old one that stood there, if nothing else has that."""
        origins, old, new = self.origins, self.old.tokens, self.new.tokens
        for step, places in ((1, range(1, len(new))), (-1, range(len(new) - 2, -1, -1))):
            for place in places:
                if origins[place] == NEW and origins[place - step] != NEW:
                    source = origins[place - step] + step
                    if 0 <= source < len(old) and not self.used[source] and old[source] == new[place]:
                        origins[place], self.used[source] = source, True


def _holds(outer: Node, inner: Node) -> bool:
    return outer.lo <= inner.lo and inner.hi <= outer.hi


def _movable(node: Node) -> bool:
    return (node.named or node.field == "operator") and node.hi - node.lo <= _LARGEST_MOVED


def origins(old: Snippet, new: Snippet) -> list[int]:
    """For each new token, the old one that it is a copy of, or `NEW`."""
    return list(range(len(old.tokens))) if old.tokens == new.tokens else _Aligner(old, new).run()


def from_origins(sources: Iterable[int], tokens: Iterable[str]) -> Script:
    script: Script = []
    for source, token in zip(sources, tokens, strict=True):
        if source == NEW:
            script.append(token)
        elif script and isinstance(last := script[-1], range) and last.stop == source:
            script[-1] = range(last.start, source + 1)
        else:
            script.append(range(source, source + 1))
    return script


def tokens_of(script: Script, old: Snippet) -> list[str]:
    pieces = ([piece] if isinstance(piece, str) else old.tokens[piece.start : piece.stop] for piece in script)
    return [token for piece in pieces for token in piece]


def spacing_of(new: Snippet, sources: Sequence[int]) -> Spacing:
    """How an example spaced the tokens that it added."""
    gaps, found = ["", *new.gaps[1:-1], ""], collections.defaultdict(list)
    for place, source in enumerate(sources):
        if source == NEW:
            found[new.tokens[place]].append((gaps[place], gaps[place + 1]))
    return dict(found)


class _Piece(NamedTuple):
    text: str
    last: str  # token
    before: str | None  # the white space that it had; None if that isn't known
    after: str | None
    span: range | None = None


def render(script: Script, old: Snippet, spacing: Spacing) -> str:
    """Copied spans keep their white space, and new tokens are spaced as they were in the example."""
    gaps, pieces = ["", *old.gaps[1:-1], ""], []
    spaces = {token: itertools.cycle(own) for token, own in spacing.items()}
    for each in filter(len, script):
        if isinstance(each, str):
            pieces.append(_Piece(each, each, *(next(spaces[each]) if each in spaces else (None, None))))
        else:
            text, last = old.slice(each.start, each.stop), old.tokens[each.stop - 1]
            pieces.append(_Piece(text, last, gaps[each.start], gaps[each.stop], each))
    rest = (_gap(left, right) + right.text for left, right in itertools.pairwise(pieces))
    return "".join([old.gaps[0] * bool(old.tokens), *(piece.text for piece in pieces[:1]), *rest, old.gaps[-1]])


def _gap(left: _Piece, right: _Piece) -> str:
    if right.text.partition(" ")[0] == "=" and left.last[-1] in "+-*/%&|^":  # the two halves of `+=`
        return ""
    if right.span is None:
        gap = (left.after or "") if right.before is None else right.before
    elif right.before and "\n" in right.before and (left.span is None or left.after):  # it may end a statement
        gap = right.before
    elif left.span is None:
        gap = (right.before or "") if left.after is None else left.after
    else:
        skips = right.span.start > left.span.stop and left.last not in "([."
        gap = (right.before or "") if left.after or skips else ""
    joint = left.last[-1] + right.text[0]
    words = all(char.isalnum() or char == "_" for char in joint) and left.last[0] != "\\"
    return gap or " " * (words or joint in ("++", "--"))
