import itertools

import jax
import jax.numpy as jnp
import numpy as np

from jaxcode.nn import beam

# For each of two rows, the log-probability of a token after the two before it. Token 0 ends.
TABLE = np.asarray(jax.nn.log_softmax(np.random.default_rng(0).normal(size=(2, 4, 4, 4)).astype(np.float32)))


def step(table, before_last, place, last):
    return jax.vmap(lambda own, a, b: own[a, b])(table, before_last, last), last


class NoTwos:
    def extend(self, row, hypothesis, token, score):
        return None if token == 2 else (*hypothesis, token)

    def is_finished(self, hypothesis):
        return hypothesis[-1] == 0

    def inputs(self, hypotheses):
        return np.array([[(0, *each)[-1] for each in own] for own in hypotheses], np.int32)


def test_a_wide_beam_finds_the_best_that_the_referee_allows():
    found = beam.search(step, TABLE, jnp.zeros((2, 32), jnp.int32), NoTwos(), [(), ()], width=32, length=4, keep=5)
    texts = [(*body, 0) for length in range(4) for body in itertools.product((1, 3), repeat=length)]
    for row in range(2):
        scores = {text: sum(TABLE[row][(0, 0, *text)[n : n + 3]] for n in range(len(text))) for text in texts}
        best = sorted(texts, key=scores.get, reverse=True)[:5]
        assert [each.hypothesis for each in found[row]] == best
        np.testing.assert_allclose([each.score for each in found[row]], [scores[text] for text in best], rtol=1e-5)
