"""A pre-norm Transformer encoder over packed rows."""

import functools

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.nn import attention, axes


class Block(nnx.Module):
    def __init__(
        self,
        width: int,
        heads: int,
        hidden: int,
        depth: int,
        kernel: str,
        dtype: jnp.dtype,
        rngs: nnx.Rngs,
        bare: bool = False,
    ) -> None:
        """The norms of a `bare` block have no parameters, whose gradients are dear on a CPU."""
        self.heads, self.kernel = heads, kernel
        norm = functools.partial(nnx.LayerNorm, width, use_scale=not bare, use_bias=not bare, dtype=dtype, rngs=rngs)
        linear = functools.partial(nnx.Linear, use_bias=False, dtype=dtype, rngs=rngs)
        # Branches start small, so that the stream keeps its scale at any depth.
        small = nnx.initializers.variance_scaling(0.5 / depth, "fan_in", "normal")
        self.attention_norm = norm()
        self.qkv = linear(width, 3 * width)
        self.out = linear(width, width, kernel_init=small)
        self.mlp_norm = norm()
        self.up = linear(width, hidden)
        self.down = linear(hidden, width, kernel_init=small)

    def __call__(self, x_BxLxD: jax.Array, segments_BxL: jax.Array) -> jax.Array:
        return self._finish(x_BxLxD, attention.attend(*self._project(x_BxLxD), segments_BxL, self.kernel))

    def biased(self, x_BxLxD: jax.Array, bias_BxNxLxL: jax.Array) -> jax.Array:
        """For short rows. The bias is added to the logits, and does all the masking."""
        return self._finish(x_BxLxD, attention.biased(*self._project(x_BxLxD), bias_BxNxLxL))

    def step(self, x_BxKxD: jax.Array, cache_BxKx2xTxNxH: jax.Array, place: jax.Array) -> tuple[jax.Array, jax.Array]:
        """One place of causal attention, for K hypotheses. Gives the new cache too."""
        q_BxKxNxH, *new = self._project(x_BxKxD)
        cache = cache_BxKx2xTxNxH.at[:, :, :, place].set(jnp.stack(new, 2))
        logits_BxKxTxN = (q_BxKxNxH[:, :, None] * cache[:, :, 0]).sum(-1) * cache.shape[-1] ** -0.5
        weights = jax.nn.softmax(logits_BxKxTxN, 2, where=jnp.arange(cache.shape[3])[:, None] <= place)
        return self._finish(x_BxKxD, (weights[..., None] * cache[:, :, 1]).sum(2)), cache

    def _project(self, x_BxLxD: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        # Heads are the outer part of the product's columns, so that sharding those shards the heads.
        qkv_BxLxNx3xH = self.qkv(self.attention_norm(x_BxLxD)).reshape(*x_BxLxD.shape[:2], self.heads, 3, -1)
        q, k, v = jnp.unstack(axes.constrain(qkv_BxLxNx3xH, axes.BATCH, None, axes.TENSOR), axis=3)
        return q, k, v

    def _finish(self, x_BxLxD: jax.Array, attended_BxLxNxH: jax.Array) -> jax.Array:
        x_BxLxD += self.out(attended_BxLxNxH.reshape(x_BxLxD.shape))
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
