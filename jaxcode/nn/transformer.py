"""A pre-norm Transformer encoder over packed rows."""

import functools

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.nn import attention, axes


class Block(nnx.Module):
    def __init__(
        self, width: int, heads: int, hidden: int, depth: int, kernel: str, dtype: jnp.dtype, rngs: nnx.Rngs
    ) -> None:
        self.heads, self.kernel = heads, kernel
        linear = functools.partial(nnx.Linear, use_bias=False, dtype=dtype, rngs=rngs)
        # Branches start small, so that the stream keeps its scale at any depth.
        small = nnx.initializers.variance_scaling(0.5 / depth, "fan_in", "normal")
        self.attention_norm = nnx.LayerNorm(width, dtype=dtype, rngs=rngs)
        self.qkv = linear(width, 3 * width)
        self.out = linear(width, width, kernel_init=small)
        self.mlp_norm = nnx.LayerNorm(width, dtype=dtype, rngs=rngs)
        self.up = linear(width, hidden)
        self.down = linear(hidden, width, kernel_init=small)

    def __call__(self, x_BxLxD: jax.Array, segments_BxL: jax.Array) -> jax.Array:
        # Heads are the outer part of the product's columns, so that sharding those shards the heads.
        qkv_BxLxNx3xH = self.qkv(self.attention_norm(x_BxLxD)).reshape(*segments_BxL.shape, self.heads, 3, -1)
        q, k, v = jnp.unstack(axes.constrain(qkv_BxLxNx3xH, axes.BATCH, None, axes.TENSOR), axis=3)
        x_BxLxD += self.out(attention.attend(q, k, v, segments_BxL, self.kernel).reshape(x_BxLxD.shape))
        hidden = axes.constrain(jax.nn.relu(self.up(self.mlp_norm(x_BxLxD))), axes.BATCH, None, axes.TENSOR)
        return axes.constrain(x_BxLxD + self.down(hidden), axes.BATCH)


class Transformer(nnx.Module):
    def __init__(
        self,
        *,
        layers: int,
        width: int,
        heads: int,
        hidden: int,
        kernel: str,
        remat: bool,
        dtype: jnp.dtype,
        rngs: nnx.Rngs,
    ) -> None:
        self.remat, self.out_width = remat, width
        self.weights_a_token = layers * (4 * width * width + 2 * width * hidden)
        self.weights_a_pair = layers * 2 * width  # multiplications for each pair of tokens that attend
        self.blocks = nnx.List([Block(width, heads, hidden, layers, kernel, dtype, rngs) for _ in range(layers)])
        self.norm = nnx.LayerNorm(width, dtype=dtype, rngs=rngs)

    def __call__(self, x_BxLxD: jax.Array, segments_BxL: jax.Array) -> jax.Array:
        run = jax.checkpoint(Block.__call__) if self.remat else Block.__call__
        for block in self.blocks:
            x_BxLxD = run(block, x_BxLxD, segments_BxL)
        return self.norm(x_BxLxD)
