"""The default layout: an item for each token, and steps that say only where to stop and start copying, and what to add.

Writing starts by copying from the first token. While copying, a step points at the token to stop before, or is `STOP`:
copy the rest. Otherwise it writes a token, or points at the one to copy from. So `a == b` becomes `a === b` in four
steps, and code that is left alone takes one.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from jaxcode.edits import rows
from jaxcode.edits.layouts.example import Action, Draft, Example, Writer, tag
from jaxcode.edits.rows import POINTER, STOP, Laid

# Of items: the depth in the tree of the gap before the token, where the token stands, which nodes hold it, where its
# parent starts and ends, and how often the edit copies it. The tags follow.
DEPTH, INDEX, PARENT, GRANDPARENT, FIRST, LAST, USES, TAGGED = range(3, 11)
TAG_COUNT = 12
# Of steps: whether a span is being copied, the furthest token pointed at, and the latest ones.
COPYING, FURTHEST, RECENT = range(4, 7)
RECENT_COUNT = 6
COLUMNS = (TAGGED + TAG_COUNT, RECENT + RECENT_COUNT)

_INSERTED, _DELETED, _NEAR = 12, 4, 4  # words of each kind
_REACH = 12  # the encoder reads this many tokens around each pointer


class SpanWriter(Writer):
    start = Draft((1, 0, *[-1] * RECENT_COUNT))

    def items(self) -> np.ndarray:
        old = self.example.old
        tokens, count = old.tokens, len(old.tokens)
        opening, closing = [old.root] * count, [old.root] * count
        for node in reversed(old.nodes[1:]):  # so that the largest is left
            opening[node.lo] = closing[node.hi - 1] = node
        earlier, later, seen = [0] * count, [0] * count, dict[str, int]()
        for place, token in enumerate(tokens):
            if token in seen and old.leaves[place].named:
                earlier[place] = later[seen[token]] = min(place - seen[token], 7)
            seen[token] = place
        table: list[int] = []
        for place, (leaf, first, last) in enumerate(zip(old.leaves, opening, closing, strict=True)):
            parent = leaf.parent
            table += (rows.hashed(tokens[place]), 0, 0, first.depth, place, parent.number, parent.parent.number)
            table += (parent.lo, parent.hi - 1, 0, tag(leaf.type), tag(leaf.field), tag(parent.type), tag(parent.field))
            table += (tag(parent.parent.type), tag(first.type), tag(first.field), tag(first.parent.type))
            table += (tag(last.type), tag(last.field), earlier[place], later[place])
        table += (rows.hashed(STOP), 0, 0, 0, count, 0, 0, 0, count, 1, *[tag(STOP)] * TAG_COUNT)  # the last gap
        return np.array(table, np.int32).reshape(-1, COLUMNS[0])

    def actions(self) -> Iterator[Action]:
        script, count = list(self.example.script), len(self.example.old.tokens)
        if not script or not isinstance(script[0], range) or script[0].start:
            script.insert(0, range(0))
        if not isinstance(script[-1], range) or script[-1].stop < count:
            script.append(range(count, count))
        for number, piece in enumerate(script):
            if isinstance(piece, str):
                yield piece
            else:
                yield from [piece.start] * (number > 0)
                yield STOP if number == len(script) - 1 else piece.stop

    def extend(self, draft: Draft, action: Action) -> Draft:
        copying, furthest, *recent = draft.state
        last, start = self.head(action) + draft.state, max(recent[0], 0)
        if action == STOP:
            return Draft(draft.state, last, (*draft.script, range(start, len(self.example.old.tokens))), True)
        if isinstance(action, str):
            return Draft(draft.state, last, (*draft.script, action))
        state = (1 - copying, max(furthest, action), action, *recent[:-1])
        return Draft(state, last, (*draft.script, range(start, action)) if copying else draft.script)

    def lay(self) -> Laid:
        if self.example.spans is None:
            items, steps, _ = super().lay()
            items[:-1, USES] = np.bincount([n + 1 for n in self.example.origins], minlength=len(items))[1:].clip(max=2)
            self.example.spans = Laid(items, steps, rows.hashed_words(words(self.example)))
        return self.example.spans


def words(example: Example) -> list[str]:
    """Those that the edit adds, those that it removes, and the nearest of the rest; "" where there are too few.

    They travel beside Δ, which refers to them by their place here, and so holds names that no vocabulary has.
    """
    tokens = example.old.tokens
    ends = {end for piece in example.script if isinstance(piece, range) for end in (piece.start, piece.stop)}
    cuts = sorted(ends - {0, len(tokens)})[:8] or [0 if example.script[:1] != [range(len(tokens))] else len(tokens)]
    around = (place for step in range(_REACH) for cut in cuts for place in (cut - 1 - step, cut + step))
    near = (tokens[place] for place in around if 0 <= place < len(tokens))
    chosen: list[str] = []
    for candidates, count in ((example.inserted, _INSERTED), (example.deleted, _DELETED), (near, _NEAR)):
        size = len(chosen) + count
        for token in itertools.takewhile(lambda _: len(chosen) < size, candidates):  # noqa: B023
            if token not in chosen and rows.is_word(token):
                chosen.append(token)
        chosen += [""] * (size - len(chosen))
    return chosen


def seed(example: Example) -> Laid:
    """Without the tokens that are far from every change, so that the cost follows the edit."""
    items, steps, own = SpanWriter(example, 0).lay()
    pointers = steps[steps[:, POINTER] >= 0, POINTER]
    edges = np.bincount((pointers - _REACH).clip(0), minlength=len(items) + _REACH)
    near = (edges - np.bincount(pointers + _REACH, minlength=len(edges))).cumsum()[: len(items)] > 0
    near |= items[:, USES] == 0
    near[-1] |= not len(pointers)
    if near.all():
        return Laid(items, steps, own)
    moved = np.append((near.cumsum() - 1).clip(0), -1)  # -1, for no pointer, stays
    steps = steps.copy()
    steps[:, POINTER], steps[:, FURTHEST:] = moved[steps[:, POINTER]], moved[steps[:, FURTHEST:]]
    return Laid(items[near], steps, own)
