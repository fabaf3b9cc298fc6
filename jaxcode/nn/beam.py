"""Beam search over a batch. Each turn is one compiled call; between turns a referee on the host may refuse tokens."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np

# From the context, the cache, the place and the referee's inputs: log-probabilities B x K x V, and the new cache.
type Step = Callable[[Any, Any, jax.Array, Any], tuple[jax.Array, Any]]

_SPARE, _FEWEST_OFFERS = 4, 32  # so that a beam still fills when the referee refuses most


class Referee[H](Protocol):
    def extend(self, row: int, hypothesis: H, token: int, score: float) -> H | None: ...

    def is_finished(self, hypothesis: H) -> bool: ...

    def inputs(self, hypotheses_BxK: Sequence[Sequence[H]]) -> Any: ...


class Scored[H](NamedTuple):
    score: float
    hypothesis: H


@functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
def _turn(step: Step, context: Any, cache: Any, place: Any, inputs: Any, parents_BxK: Any, scores_BxK: Any) -> Any:
    cache = jax.tree.map(lambda x: x[jnp.arange(len(x))[:, None], parents_BxK], cache)
    log_probabilities_BxKxV, cache = step(context, cache, place, inputs)
    rows, width, vocabulary = log_probabilities_BxKxV.shape
    totals = (scores_BxK[..., None] + log_probabilities_BxKxV).reshape(rows, -1)
    scores, best = jax.lax.top_k(totals, min(max(_SPARE * width, _FEWEST_OFFERS), width * vocabulary))
    return cache, (scores, *jnp.divmod(best, vocabulary))


def search[H](
    step: Step, context: Any, cache: Any, referee: Referee[H], starts: Sequence[H], width: int, length: int, keep: int
) -> list[list[Scored[H]]]:
    """For each row, up to `keep` finished hypotheses, the best first. Each array of the cache starts B x `width`."""
    live = [[start] * width for start in starts]
    parents, scores = np.zeros((len(starts), width), np.int32), np.full((len(starts), width), -np.inf, np.float32)
    scores[:, 0] = 0
    finished: list[list[Scored[H]]] = [[] for _ in starts]
    for place in range(length):
        cache, offers = _turn(step, context, cache, np.int32(place), referee.inputs(live), parents, scores)
        parents, scores = np.zeros_like(parents), np.full_like(scores, -np.inf)
        for row, own in enumerate(zip(*(array.tolist() for array in jax.device_get(offers)), strict=True)):
            before, done, count, taken = list(live[row]), finished[row], 0, 0
            for score, parent, token in zip(*own, strict=True):
                if taken == width or score <= (done[keep - 1].score if len(done) >= keep else -np.inf):
                    break
                if (hypothesis := referee.extend(row, before[parent], token, score)) is None:
                    continue
                taken += 1
                if referee.is_finished(hypothesis):
                    done.append(Scored(score, hypothesis))
                    done.sort(key=lambda each: -each.score)
                else:
                    live[row][count], parents[row, count], scores[row, count] = hypothesis, parent, score
                    count += 1
        if np.isneginf(scores).all():
            break
    return [done[:keep] for done in finished]
