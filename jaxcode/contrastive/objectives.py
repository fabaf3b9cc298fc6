"""Contrast against a queue or within the batch, masked tokens, and their hybrid. Q is the length of the queue."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.contrastive.batches import Batch
from jaxcode.contrastive.model import CodeEncoder, unit
from jaxcode.nn import axes
from jaxcode.nn.packing import Rows
from jaxcode.syntax.subwords import MASK
from jaxcode.training.task import Metrics, Outcome

_NEVER = -1e9


class Momentum(NamedTuple):
    params: Any  # of the key encoder
    queue_QxE: jax.Array
    functions_Q: jax.Array  # whose each key is
    head: jax.Array  # where the next key goes


def _mean(values: jax.Array, real: jax.Array) -> jax.Array:
    return jnp.where(real, values, 0).sum() / real.sum().clip(1)


def _info_nce(positive_P: jax.Array, negatives_PxQ: jax.Array, real_P: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The loss, and how often the positive comes first."""
    losses_P = jnp.logaddexp(positive_P, jax.nn.logsumexp(negatives_PxQ, -1)) - positive_P
    return _mean(losses_P, real_P), _mean(positive_P > negatives_PxQ.max(-1), real_P)


def in_batch(
    query_PxE: jax.Array, key_PxE: jax.Array, functions_P: jax.Array, temperature: float
) -> tuple[jax.Array, ...]:
    """Each side against all the other pairs of the global batch: only the vectors cross devices."""
    logits_PxP = axes.constrain(query_PxE @ key_PxE.T / temperature, axes.BATCH)
    real_P = functions_P >= 0
    others_PxP = real_P & real_P[:, None] & (functions_P != functions_P[:, None])  # two parts may share a function
    positive_P, negatives_PxP = (query_PxE * key_PxE).sum(-1) / temperature, jnp.where(others_PxP, logits_PxP, _NEVER)
    both = zip(
        _info_nce(positive_P, negatives_PxP, real_P), _info_nce(positive_P, negatives_PxP.T, real_P), strict=True
    )
    return tuple((one + other) / 2 for one, other in both)


def against_queue(
    query_PxE: jax.Array, key_PxE: jax.Array, functions_P: jax.Array, state: Momentum, temperature: float
) -> tuple[jax.Array, jax.Array]:
    query_PxE /= temperature
    queue = state.queue_QxE
    logits_PxQ = jnp.einsum("pe,qe->pq", query_PxE.astype(queue.dtype), queue, preferred_element_type=jnp.float32)
    # An older key of the same function is no negative.
    negatives_PxQ = jnp.where(functions_P[:, None] == state.functions_Q, _NEVER, logits_PxQ)
    return _info_nce((query_PxE * key_PxE).sum(-1), axes.constrain(negatives_PxQ, axes.BATCH), functions_P >= 0)


def corrupt(rows: Rows, rate: float, vocabulary: int, key: jax.Array) -> tuple[Rows, jax.Array]:
    """Picks a fixed share of each row; of those, masks 80% and replaces 10%. Returns the rows and the places."""
    order, fate, noise = jax.random.split(key, 3)
    count = max(1, round(rate * rows.ids.shape[1]))
    draws_BxL = jax.random.uniform(order, rows.ids.shape)
    lowest_BxM, places_BxM = jax.lax.top_k(-draws_BxL, count)
    chosen = (draws_BxL <= -lowest_BxM[:, -1:]) & (rows.segments > 0)
    fates = jax.random.uniform(fate, rows.ids.shape)
    new = jnp.where(fates < 0.8, MASK, jax.random.randint(noise, rows.ids.shape, MASK + 1, vocabulary))
    return rows._replace(ids=jnp.where(chosen & (fates < 0.9), new, rows.ids)), places_BxM


def masked_tokens(model: CodeEncoder, states_BxLxD: jax.Array, rows: Rows, places_BxM: jax.Array) -> jax.Array:
    logits_BxMxV = model.token_logits(jnp.take_along_axis(states_BxLxD, places_BxM[..., None], 1))
    ids, segments = (jnp.take_along_axis(x, places_BxM, 1) for x in (rows.ids, rows.segments))
    return _mean(optax.softmax_cross_entropy_with_integer_labels(logits_BxMxV, ids), segments > 0)


class Objective:
    def __init__(self, config: ConfigDict) -> None:
        self.settings, self.vocabulary, self.parts = config.objective, config.data.vocab_size, config.parts

    def start(self, model: CodeEncoder, params: Any, key: jax.Array) -> Momentum | None:
        if self.settings.contrast != "momentum":
            return None
        queue = unit(jax.random.normal(key, (self.settings.queue, model.out_width))).astype(model.dtype)
        return Momentum(params, queue, jnp.full(len(queue), -2), jnp.zeros((), jnp.int32))

    def loss(self, model: CodeEncoder, state: Momentum | None, batch: Batch, key: jax.Array) -> Outcome:
        settings, rows, functions_P = self.settings, batch.query, batch.functions.ravel()
        metrics: Metrics = {}
        loss, flops, keys = jnp.zeros(()), 3 * model.flops(rows), None
        if settings.mask_rate:
            rows, places_BxM = corrupt(rows, settings.mask_rate, self.vocabulary, key)
        states_BxLxD = model.states(rows)
        if settings.mask_rate:
            loss = metrics["masked_loss"] = masked_tokens(model, states_BxLxD, batch.query, places_BxM)
            flops += 6.0 * places_BxM.size * model.tokens.embedding.size

        if settings.contrast != "none":
            query_PxE = model.pool(states_BxLxD, rows, batch.query_slots.reshape(self.parts, -1))
            key_model = nnx.merge(nnx.graphdef(model), state.params) if state else model
            key_PxE = key_model(batch.key, batch.key_slots.reshape(self.parts, -1))
            contrast, accuracy = self._contrast(query_PxE, key_PxE, functions_P, state, model.out_width, 1.0)
            if model.has_lexical:
                # The lexical half alone solves most pairs, and would leave the pooled half nothing to learn from.
                contrast += self._contrast(query_PxE, key_PxE, functions_P, state, model.pooled_width, 0.5)[0]
            loss += settings.contrast_weight * contrast
            metrics |= {"contrast_loss": contrast, "accuracy": accuracy}
            flops += (1 if state else 3) * model.flops(batch.key)
            if state:
                flops += 4.0 * (functions_P >= 0).sum() * state.queue_QxE.size
                keys = key_PxE, functions_P
        real = rows.segments > 0
        return Outcome(loss, metrics | {"padding": 1 - real.mean()}, real.sum(), flops, keys)

    def _contrast(
        self, query: jax.Array, key: jax.Array, functions_P: jax.Array, state: Momentum | None, width: int, share: float
    ) -> tuple[jax.Array, ...]:
        """On the first `width` numbers of each vector, which make up `share` of its square."""
        query, key, temperature = query[:, :width], key[:, :width], self.settings.temperature * share
        if state is None:
            return in_batch(query, key, functions_P, temperature)
        return against_queue(query, key, functions_P, state._replace(queue_QxE=state.queue_QxE[:, :width]), temperature)

    def advance(self, state: Momentum | None, params: Any, keys: Any) -> Momentum | None:
        """The key encoder follows the query encoder, and the step's keys push the oldest out of the queue."""
        if state is None:
            return None
        size, width = state.queue_QxE.shape
        key_PxE, functions_P = axes.constrain(keys[0].reshape(-1, width)), axes.constrain(keys[1].ravel())
        rank_P = jnp.cumsum(functions_P >= 0) - 1
        places_P = jnp.where((functions_P >= 0) & (rank_P < size), (state.head + rank_P) % size, size)
        return Momentum(
            optax.incremental_update(params, state.params, 1 - self.settings.momentum),
            state.queue_QxE.at[places_P].set(key_PxE.astype(state.queue_QxE.dtype), mode="drop"),
            state.functions_Q.at[places_P].set(functions_P, mode="drop"),
            (state.head + (rank_P[-1] + 1).clip(max=size)) % size,
        )
