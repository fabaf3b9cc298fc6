"""What the networks share: their interface, and pooling over the examples of a task."""

from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.synthesis.characters import Examples


def pool(x_BxExTxD: jax.Array, groups_BxGxE: jax.Array) -> jax.Array:
    """B x G x T x D. A maximum knows neither the order of the examples nor their number."""
    return jnp.where(groups_BxGxE[..., None, None], x_BxExTxD[:, None], -10).max(2)


def spread(x_BxGxTxD: jax.Array, groups_BxGxE: jax.Array) -> jax.Array:
    """B x E x T x D: for each example, its task's."""
    return jnp.where(groups_BxGxE[..., None, None], x_BxGxTxD[:, :, None], 0).sum(1)


class Network(nnx.Module):
    """Reads each example with the same weights. Before the first token, `previous` is 0."""

    def encode(self, examples: Examples) -> Any:
        raise NotImplementedError

    def logits(self, memory: Any, previous_BxGxT: jax.Array, cursors_BxExT: jax.Array) -> jax.Array:
        """B x G x T x V."""
        raise NotImplementedError

    def start(self, memory: Any, hypotheses: int, length: int) -> Any:
        """The cache of a search, for rows of one task. Each of its arrays starts B x K."""
        raise NotImplementedError

    def step(
        self, memory: Any, cache: Any, place: jax.Array, previous_BxK: jax.Array, cursors_BxExK: jax.Array
    ) -> tuple[jax.Array, Any]:
        """B x K x V, and the cache."""
        raise NotImplementedError

    def flops(self, examples: Examples, tokens_BxE: jax.Array) -> jax.Array:
        """Of the products with weights in one pass forward, without padding."""
        raise NotImplementedError

    def __call__(self, examples: Examples, targets_BxGxT: jax.Array, cursors_BxExT: jax.Array) -> jax.Array:
        return self.logits(self.encode(examples), previous(targets_BxGxT), cursors_BxExT)


def previous(targets_BxGxT: jax.Array) -> jax.Array:
    return jnp.pad(targets_BxGxT[..., :-1].astype(jnp.int32), ((0, 0), (0, 0), (1, 0)))


def weights_in(*modules: Any) -> float:
    return float(sum(leaf.size for leaf in jax.tree.leaves(modules) if leaf.ndim > 1))
