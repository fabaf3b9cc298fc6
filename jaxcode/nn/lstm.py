"""A bidirectional LSTM over packed rows. Here 2 is the direction, and G the four gates side by side."""

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.nn import axes


def cell(gates_G: jax.Array, c_D: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The new output, in the gates' type, and the new memory, in float32."""
    i, f, g, o = jnp.split(gates_G.astype(jnp.float32), 4, axis=-1)
    c_D = jax.nn.sigmoid(f + 1) * c_D + jax.nn.sigmoid(i) * jnp.tanh(g)
    return (jax.nn.sigmoid(o) * jnp.tanh(c_D)).astype(gates_G.dtype), c_D


def _scan(gates_Lx2xBxG: jax.Array, kernel_2xDxG: jax.Array, keep_Lx2xBx1: jax.Array) -> jax.Array:
    def step(carry: tuple[jax.Array, jax.Array], inputs: tuple[jax.Array, jax.Array]) -> tuple[tuple, jax.Array]:
        (h, c), (gates, keep) = carry, inputs
        h, c = cell(gates + (h * keep) @ kernel_2xDxG, c * keep)
        return (h, c), h

    zeros = jnp.zeros((*gates_Lx2xBxG.shape[1:3], kernel_2xDxG.shape[1]), jnp.float32)
    return jax.lax.scan(step, (zeros.astype(gates_Lx2xBxG.dtype), zeros), (gates_Lx2xBxG, keep_Lx2xBx1))[1]


def _forward(gates: jax.Array, kernel: jax.Array, keep: jax.Array) -> tuple[jax.Array, tuple]:
    h, pull_back = jax.vjp(lambda gates: _scan(gates, kernel, keep), gates)
    return h, (pull_back, h, keep)


def _backward(saved: tuple, cotangent: jax.Array) -> tuple[jax.Array, jax.Array, None]:
    """The kernel's gradient is one large product after the loop, and not a small one in each turn of it."""
    pull_back, h, keep = saved
    (gates,) = pull_back(cotangent)
    return gates, jnp.einsum("ltbd,ltbg->tdg", h[:-1] * keep[1:], gates[1:]), None


recur = jax.custom_vjp(_scan)
recur.defvjp(_forward, _backward)


class Layer(nnx.Module):
    def __init__(self, in_width: int, width: int, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        self.up = nnx.Linear(in_width, 8 * width, dtype=dtype, rngs=rngs)
        self.recurrent = nnx.Param(rngs.params.normal((2, width, 4 * width)) * width**-0.5)

    def __call__(self, x_BxLxD: jax.Array, segments_BxL: jax.Array) -> jax.Array:
        def both_ways(forward_BxLxC: jax.Array, backward_BxLxC: jax.Array) -> jax.Array:
            return jnp.stack([forward_BxLxC, backward_BxLxC[:, ::-1]]).transpose(2, 0, 1, 3)

        gates = axes.constrain(both_ways(*jnp.split(self.up(x_BxLxD), 2, axis=-1)), None, None, axes.BATCH)
        segments = both_ways(segments_BxL[..., None], segments_BxL[..., None])
        keep = (segments == jnp.roll(segments, 1, axis=0)).astype(gates.dtype)  # the state starts anew in each segment
        h_Lx2xBxD = recur(gates, self.recurrent[...].astype(gates.dtype), keep)
        return axes.constrain(jnp.concatenate([h_Lx2xBxD[:, 0], h_Lx2xBxD[::-1, 1]], -1).swapaxes(0, 1), axes.BATCH)


class BiLstm(nnx.Module):
    def __init__(self, *, layers: int, width: int, remat: bool, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        in_widths = [width] + [2 * width] * (layers - 1)
        self.remat, self.out_width = remat, 2 * width
        self.weights_a_token, self.weights_a_pair = sum(8 * width * (size + width) for size in in_widths), 0
        self.layers = nnx.List([Layer(size, width, dtype, rngs) for size in in_widths])

    def __call__(self, x_BxLxD: jax.Array, segments_BxL: jax.Array) -> jax.Array:
        run = jax.checkpoint(Layer.__call__) if self.remat else Layer.__call__
        for layer in self.layers:
            x_BxLxD = run(layer, x_BxLxD, segments_BxL)
        return x_BxLxD
