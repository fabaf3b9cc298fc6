"""An LSTM that attends to sources as it goes. R is rows, L steps, S a source's length, and G what a symbol feeds in.

Left to autodiff, every step would add to the whole gradient of each weight and source. Here the loop back finds only
the gradient of each product's result, and those of the weights and sources are one large product each, after it.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from jaxcode.nn import lstm

type Weights = tuple[jax.Array, ...]  # of each query, and last of the gates


class State(NamedTuple):
    h: jax.Array
    c: jax.Array  # float32


class Source(NamedTuple):
    states: jax.Array  # R x S x D
    real: jax.Array


class Trace(NamedTuple):
    """The other factor of each product with a weight or a source."""

    joined: jax.Array  # the state, and the contexts in order
    queries: list[jax.Array]
    attention: list[jax.Array]


def cell(
    weights: Weights, sources: tuple[Source, ...], state: State, fed_RxG: jax.Array, taps: Any = None
) -> tuple[State, Trace]:
    """`taps` are zeros, added to each source's scores and context for the sake of their gradients."""
    width, joined, queries, attention = state.h.shape[-1], state.h, [], []
    for number, source in enumerate(sources):
        scores_tap, context_tap = taps[number] if taps else (0, 0)
        queries.append((fed_RxG[:, number * width : (number + 1) * width] + joined @ weights[number]) * width**-0.25)
        scores_RxS = (jnp.einsum("rd,rsd->rs", queries[-1], source.states) + scores_tap).astype(jnp.float32)
        attention.append(jax.nn.softmax(jnp.where(source.real, scores_RxS, -1e4)).astype(joined.dtype))
        joined = jnp.concatenate([joined, jnp.einsum("rs,rsd->rd", attention[-1], source.states) + context_tap], -1)
    h, c = lstm.cell(fed_RxG[:, -4 * width :] + joined @ weights[-1], state.c)
    return State(h.astype(state.h.dtype), c), Trace(joined, queries, attention)


def scan(
    weights: Weights, sources: tuple[Source, ...], state: State, fed_LxRxG: jax.Array, real_LxR: Any, taps: Any = None
) -> tuple[tuple[jax.Array, State], Trace]:
    """Every h, and the state after the last real step."""

    def step(state: State, inputs: Any) -> tuple[State, Any]:
        fed, real, own_taps = inputs
        after, trace = cell(weights, sources, state, fed, own_taps)
        return jax.tree.map(lambda new, old: jnp.where(real[:, None], new, old), after, state), (after.h, trace)

    state, (h_LxRxD, trace) = jax.lax.scan(step, state, (fed_LxRxG, real_LxR, taps))
    return (h_LxRxD, state), trace


@jax.custom_vjp
def recur(weights: Weights, sources: tuple[Source, ...], state: State, fed: jax.Array, real: Any) -> tuple[Any, State]:
    return scan(weights, sources, state, fed, real)[0]


def _forward(weights: Weights, sources: tuple[Source, ...], state: State, fed: jax.Array, real: Any) -> tuple[Any, Any]:
    taps = [[jnp.zeros((*real.shape, size), fed.dtype) for size in source.states.shape[1:]] for source in sources]
    result, pull_back, trace = jax.vjp(
        lambda state, fed, taps: scan(weights, sources, state, fed, real, taps), state, fed, taps, has_aux=True
    )
    return result, (pull_back, trace)


def _backward(saved: Any, cotangent: Any) -> tuple[Any, ...]:
    pull_back, trace = saved
    state, fed, taps = pull_back(cotangent)
    width = state.h.shape[-1]
    results = jnp.split(fed, [width * (number + 1) for number in range(len(taps))], -1)
    weights = (
        jnp.einsum("lrj,lrg->jg", trace.joined[..., : width * (number + 1)], result)
        for number, result in enumerate(results)
    )
    sources = (
        Source(jnp.einsum("lrs,lrd->rsd", scores, query) + jnp.einsum("lrs,lrd->rsd", attention, context), None)  # type: ignore[arg-type]
        for (scores, context), query, attention in zip(taps, trace.queries, trace.attention, strict=True)
    )
    return tuple(weights), tuple(sources), state, fed, None


recur.defvjp(_forward, _backward)
