"""What a beam search may write: well-formed programs, perhaps only those that can still fit; or plain text."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jaxcode.synthesis import characters
from jaxcode.synthesis.characters import IDLE
from jaxcode.synthesis.language import Branch, Example, Piece, Program, run
from jaxcode.synthesis.language.program import is_guard
from jaxcode.synthesis.language.tokens import ELSE, END, Draft, State, Vocabulary


class Hypothesis(NamedTuple):
    cursors: tuple[int, ...]
    settled: tuple[bool, ...]  # by an earlier branch
    branches: tuple[Branch, ...] = ((),)
    draft: Draft = Draft()
    token: int = -1

    def program(self) -> Program:
        return Program.of(*self.branches)


class Turn(NamedTuple):
    previous: np.ndarray  # B x K
    cursors: np.ndarray  # B x E x K
    allowed: np.ndarray  # B x K x V


def _mask(vocabulary: Vocabulary, state: State) -> np.ndarray:
    mask = np.zeros(len(vocabulary.tokens), bool)
    mask[list(vocabulary.options(state))] = True
    return mask


_allowed: Callable[..., np.ndarray] = functools.lru_cache(4096)(_mask)


class ProgramReferee:
    """With `prune` this is DP-beam: it refuses a piece that some output doesn't go on with.

    It then also keeps only the likeliest way to reach each place in the outputs, since all have the same future.
    """

    def __init__(self, vocabulary: Vocabulary, tasks: Sequence[Sequence[Example]], slots: int, prune: bool) -> None:
        self.vocabulary, self.tasks, self.slots, self.prune = vocabulary, tasks, slots, prune
        self._values = functools.cache(lambda row, piece: [run(piece, cells) for cells, _ in tasks[row]])
        self._reached: dict[tuple, float] = {}

    def starts(self) -> list[Hypothesis]:
        return [Hypothesis((0,) * len(task), (False,) * len(task)) for task in self.tasks]

    def _after(self, row: int, cursors: tuple[int, ...], piece: Piece) -> tuple[int, ...] | None:
        moved = []
        for cursor, value, (_, output) in zip(cursors, self._values(row, piece), self.tasks[row], strict=True):
            if cursor == IDLE or (value is None and (is_guard(piece) or not self.prune)):
                moved.append(IDLE)
            elif self.prune and (value is None or not output.startswith(value, cursor)):
                return None
            else:
                moved.append(min(cursor + len(value or ""), len(output)))
        return None if self.prune and (tuple(moved) == cursors or max(moved) == IDLE) else tuple(moved)

    def _close_branch(self, row: int, old: Hypothesis, token: int) -> Hypothesis | None:
        settled = tuple(done or cursor != IDLE for done, cursor in zip(old.settled, old.cursors, strict=True))
        whole = all(at in (IDLE, len(output)) for at, (_, output) in zip(old.cursors, self.tasks[row], strict=True))
        if self.prune and not (whole and all(settled) == (token == END)):
            return None
        cursors = tuple(IDLE if done else 0 for done in settled)
        return Hypothesis(cursors, settled, old.branches + ((),) * (token == ELSE), Draft(), token)

    def extend(self, row: int, hypothesis: Hypothesis, token: int, score: float) -> Hypothesis | None:
        if token in (END, ELSE):
            return self._close_branch(row, hypothesis, token)
        cursors, settled, branches, draft, _ = hypothesis
        draft, piece = self.vocabulary.advance(draft, token)
        if piece:
            if (moved := self._after(row, cursors, piece)) is None:
                return None
            cursors, branches = moved, (*branches[:-1], (*branches[-1], piece))
            if self.prune:
                if self._reached.get((row, cursors, settled), -np.inf) >= score:
                    return None
                self._reached[row, cursors, settled] = score
        return Hypothesis(cursors, settled, branches, draft, token)

    def is_finished(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.token == END

    def inputs(self, hypotheses_BxK: Sequence[Sequence[Hypothesis]]) -> Turn:
        cursors = np.zeros((len(hypotheses_BxK), self.slots, len(hypotheses_BxK[0])), np.int32)
        for row, own in enumerate(hypotheses_BxK):
            cursors[row, : len(self.tasks[row])] = np.transpose([each.cursors for each in own])
        previous = np.array([[max(each.token, 0) for each in own] for own in hypotheses_BxK], np.int32)
        allowed = np.array([[_allowed(self.vocabulary, each.draft.state) for each in own] for own in hypotheses_BxK])
        return Turn(previous, cursors, allowed)


class TextReferee:
    """For induction. A hypothesis is its characters."""

    def __init__(self, slots: int) -> None:
        codes = np.arange(characters.COUNT)
        self.slots, self._allowed = slots, (codes == characters.END) | ((codes >= ord(" ")) & (codes <= ord("~")))

    def extend(self, row: int, hypothesis: bytes, token: int, score: float) -> bytes:
        return hypothesis + bytes([token])

    def is_finished(self, hypothesis: bytes) -> bool:
        return hypothesis[-1] == characters.END

    def inputs(self, hypotheses_BxK: Sequence[Sequence[bytes]]) -> Turn:
        previous = np.array([[text[-1] if text else 0 for text in own] for own in hypotheses_BxK], np.int32)
        return Turn(previous, np.zeros((len(previous), self.slots, previous.shape[1]), np.int32), self._allowed)
