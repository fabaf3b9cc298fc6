import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import log_softmax

from jaxcode.contrastive import objectives
from jaxcode.contrastive.model import unit
from jaxcode.nn.packing import Rows
from jaxcode.syntax.subwords import MASK

QUERY, KEY, QUEUE = np.array(unit(jax.random.normal(jax.random.key(0), (3, 6, 4))))


def test_in_batch_is_symmetric_cross_entropy_over_real_pairs():
    logits = QUERY[:4] @ KEY[:4].T / 0.1
    expected = -(np.diag(log_softmax(logits, 0)) + np.diag(log_softmax(logits, 1))).mean() / 2
    assert objectives.in_batch(QUERY, KEY, jnp.array([0, 1, 2, 3, -1, -1]), 0.1)[0] == pytest.approx(expected, rel=1e-5)


def test_the_queue_gives_negatives_of_other_functions_only():
    state = objectives.Momentum(None, jnp.array(QUEUE), jnp.array([7, 1, 2, 3, 4, 5]), 0)
    loss, _ = objectives.against_queue(jnp.array(QUERY[:2]), KEY[:2], jnp.array([7, -1]), state, 0.07)
    assert loss == pytest.approx(-log_softmax(np.r_[KEY[:1], QUEUE[1:]] @ QUERY[0] / 0.07)[0], rel=1e-5)


def test_the_queue_wraps_around_and_the_key_encoder_follows(tiny):
    state = objectives.Momentum({"w": jnp.zeros(1)}, jnp.array(QUEUE), jnp.arange(6), jnp.array(4))
    keys = jnp.array(KEY[:4]).reshape(2, 2, 4), jnp.array([[10, -1], [11, 12]])
    state = objectives.Objective(tiny(objective__momentum=0.75)).advance(state, {"w": jnp.ones(1)}, keys)
    assert (state.functions_Q.tolist(), state.head, state.params["w"]) == ([12, 1, 2, 3, 10, 11], 1, 0.25)
    np.testing.assert_array_equal(state.queue_QxE, [KEY[3], *QUEUE[1:4], KEY[0], KEY[2]])


def test_masking_spares_padding_and_scores_what_it_hides():
    segments = jnp.broadcast_to(jnp.arange(200) < 180, (50, 200)).astype(int)
    rows, places = objectives.corrupt(Rows(500 * segments, segments, segments), 0.15, 1000, jax.random.key(0))
    scored = np.zeros((50, 200), bool)
    np.put_along_axis(scored, np.array(places), True, 1)
    assert not ((rows.ids != 500 * segments) & ~(scored & (segments > 0))).any()
    assert (rows.ids[:, :180] == MASK).mean() == pytest.approx(0.15 * 0.8, abs=0.01)
