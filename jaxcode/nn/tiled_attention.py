"""Attention in plain XLA that suits a CPU: tiles fit its cache, and those between segments are never computed.

K counts the tiles of all rows, and T the tokens of a tile. The softmax is accumulated tile by tile, and the backward
pass recomputes each tile's weights from the logarithm of their sum.
"""

import jax
import jax.numpy as jnp

TILE = 256
_MASKED = -1e30


def attend(q_BxLxNxH: jax.Array, k: jax.Array, v: jax.Array, segments_BxL: jax.Array) -> jax.Array:
    rows, length, heads, width = q_BxLxNxH.shape
    tile = TILE if length % TILE == 0 else length
    starts_BxL = (segments_BxL != jnp.roll(segments_BxL, 1, 1)).at[:, 0].set(True)
    owners_KxT = jnp.cumsum(starts_BxL).reshape(-1, tile)  # rises through all rows
    tiles = (
        x.astype(jnp.float32).reshape(-1, tile, heads, width).swapaxes(1, 2) for x in (q_BxLxNxH * width**-0.5, k, v)
    )
    return _attend(*tiles, owners_KxT).swapaxes(1, 2).reshape(rows, length, heads, width).astype(v.dtype)


def _reach(owners_KxT: jax.Array) -> tuple[jax.Array, jax.Array]:
    """For each tile, the range of those that share a segment with it."""
    first_K, last_K = owners_KxT[:, 0], owners_KxT[:, -1]
    return jnp.searchsorted(last_K, first_K), jnp.searchsorted(first_K, last_K, "right")


def _logits(q_NxTxH: jax.Array, k_NxTxH: jax.Array, own_T: jax.Array, other_T: jax.Array) -> jax.Array:
    return jnp.where(own_T[:, None] == other_T, q_NxTxH @ k_NxTxH.mT, _MASKED)


def _forward(q: jax.Array, k: jax.Array, v: jax.Array, owners_KxT: jax.Array) -> tuple[jax.Array, tuple]:
    def one_tile(inputs: tuple) -> tuple[jax.Array, jax.Array]:
        q_NxTxH, own_T, lo, hi = inputs

        def add(other: jax.Array, state: tuple) -> tuple:
            out, total, peak = state
            logits_NxTxT = _logits(q_NxTxH, k[other], own_T, owners_KxT[other])
            new_peak = jnp.maximum(peak, logits_NxTxT.max(-1, keepdims=True))
            weights, fade = jnp.exp(logits_NxTxT - new_peak), jnp.exp(peak - new_peak)
            return out * fade + weights @ v[other], total * fade + weights.sum(-1, keepdims=True), new_peak

        zeros = jnp.zeros_like(q_NxTxH[..., :1])
        out, total, peak = jax.lax.fori_loop(lo, hi, add, (jnp.zeros_like(q_NxTxH), zeros, zeros + _MASKED))
        return out / total, peak + jnp.log(total)

    out, log_total = jax.lax.map(one_tile, (q, owners_KxT, *_reach(owners_KxT)))
    return out, (q, k, v, owners_KxT, out, log_total)


def _backward(saved: tuple, d_out: jax.Array) -> tuple:
    q, k, v, owners_KxT, out, log_totals = saved

    def one_tile(d_kv: tuple, inputs: tuple) -> tuple[tuple, jax.Array]:
        q_NxTxH, d_NxTxH, mean, log_total, own_T, lo, hi = inputs

        def add(other: jax.Array, state: tuple) -> tuple:
            d_q, d_k, d_v = state
            weights = jnp.exp(_logits(q_NxTxH, k[other], own_T, owners_KxT[other]) - log_total)
            d_logits = weights * (d_NxTxH @ v[other].mT - mean)
            d_k = jax.lax.dynamic_update_index_in_dim(d_k, d_k[other] + d_logits.mT @ q_NxTxH, other, 0)
            d_v = jax.lax.dynamic_update_index_in_dim(d_v, d_v[other] + weights.mT @ d_NxTxH, other, 0)
            return d_q + d_logits @ k[other], d_k, d_v

        d_q, d_k, d_v = jax.lax.fori_loop(lo, hi, add, (jnp.zeros_like(q_NxTxH), *d_kv))
        return (d_k, d_v), d_q

    inputs = (q, d_out, (d_out * out).sum(-1, keepdims=True), log_totals, owners_KxT, *_reach(owners_KxT))
    (d_k, d_v), d_q = jax.lax.scan(one_tile, (jnp.zeros_like(k), jnp.zeros_like(v)), inputs)
    return d_q, d_k, d_v, None


@jax.custom_vjp
def _attend(q_KxNxTxH: jax.Array, k: jax.Array, v: jax.Array, owners_KxT: jax.Array) -> jax.Array:
    return _forward(q_KxNxTxH, k, v, owners_KxT)[0]


_attend.defvjp(_forward, _backward)
