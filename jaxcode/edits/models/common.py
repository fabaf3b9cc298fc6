"""What the networks share. B is the rows, L their items, T their steps, S their examples, D the width, K the beam."""

import abc
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.edits.rows import Rows
from jaxcode.nn import precision


class Maker:
    """Makes layers of one config."""

    def __init__(self, config: ConfigDict, rngs: nnx.Rngs) -> None:
        self.model, self.rngs, self.dtype = config.model, rngs, precision.compute_dtype(config.dtype)

    def linear(self, inputs: int, outputs: int, scale: float = 1.0, bias: bool = False) -> nnx.Linear:
        init = nnx.initializers.normal(scale * inputs**-0.5)
        return nnx.Linear(inputs, outputs, use_bias=bias, kernel_init=init, dtype=self.dtype, rngs=self.rngs)

    def table(self, count: int, width: int, scale: float = 1.0) -> "Table":
        return Table(count, width, scale, self.dtype, self.rngs)


class Table(nnx.Module):
    """An embedding that is stored small and scaled up, so that it learns as fast as the layers do."""

    _GAIN = 6.0

    def __init__(self, count: int, width: int, scale: float, dtype: jnp.dtype, rngs: nnx.Rngs) -> None:
        self.dtype = dtype
        self.embedding = nnx.Param(rngs.params.normal((count, width)) * scale / self._GAIN)

    @property
    def all(self) -> jax.Array:
        return (self.embedding[...] * self._GAIN).astype(self.dtype)

    def __call__(self, ids: jax.Array) -> jax.Array:
        return (self.embedding[...].at[ids].get(mode="clip") * self._GAIN).astype(self.dtype)


class Encoder(nnx.Module):
    @abc.abstractmethod
    def __call__(self, seeds: Rows, reader: Any) -> jax.Array:
        """Δ, for each example of each row."""

    @abc.abstractmethod
    def flops(self, seeds: Rows, reader: Any) -> jax.Array: ...


class Editor(nnx.Module):
    """Its actions are the vocabulary, then the example's words, then a pointer to each item."""

    @abc.abstractmethod
    def read(self, targets: Rows, delta_BxSxE: jax.Array, reader: Any) -> Any:
        """Its memory of the targets."""

    @abc.abstractmethod
    def teach(self, memory: Any, targets: Rows) -> tuple[jax.Array, jax.Array]:
        """For each step, the log-probability of the right action, and whether that is the likeliest."""

    @abc.abstractmethod
    def start(self, memory: Any, width: int, length: int) -> Any:
        """The cache of a beam, for rows of one example."""

    @abc.abstractmethod
    def step(self, memory: Any, cache: Any, place: jax.Array, last_BxKxG: Any, present_BxKxG: Any) -> tuple[Any, Any]:
        """The log-probabilities of all actions, and the new cache."""

    @abc.abstractmethod
    def flops(self, targets: Rows, reader: Any) -> jax.Array: ...


def norm(x: jax.Array) -> jax.Array:
    wide = x.astype(jnp.float32)
    return (wide * jax.lax.rsqrt(jnp.square(wide).mean(-1, keepdims=True) + 1e-6)).astype(x.dtype)


def take(x_BxLxD: jax.Array, places_BxT: jax.Array) -> jax.Array:
    return jnp.take_along_axis(x_BxLxD, places_BxT[..., None], 1, mode="clip")


def shifted(x_BxLxD: jax.Array, positions_BxL: jax.Array, by: int = 1) -> jax.Array:
    """What stands `by` places earlier in the same example, or zeros."""
    together = positions_BxL - jnp.roll(positions_BxL, by, 1) == by
    return jnp.roll(x_BxLxD, by, 1) * together[..., None]


def members(segments_BxL: jax.Array, count: int) -> jax.Array:
    """BxSxL: which items or steps belong to each of a row's examples."""
    return segments_BxL[:, None] == 1 + jnp.arange(count)[:, None]


def pool(x_BxLxD: jax.Array, members_BxSxL: jax.Array, power: float = 1.0) -> jax.Array:
    """The sum over each example, divided by a power of the count."""
    weights = members_BxSxL / members_BxSxL.sum(-1, keepdims=True).clip(1) ** power
    return weights.astype(x_BxLxD.dtype) @ x_BxLxD


def weights_of(*modules: Any) -> float:
    """The multiplications that the modules' dense layers make for one input."""
    leaves = jax.tree.leaves_with_path(nnx.to_pure_dict(nnx.state(modules, nnx.Param)))
    return float(sum(leaf.size for path, leaf in leaves if path[-1].key in ("kernel", "recurrent")))
