"""The axes of the device mesh, and how activations lie on them."""

import jax
from jax.sharding import PartitionSpec

SLICES, DATA, FSDP, TENSOR = ALL = "slices", "data", "fsdp", "tensor"  # from the slowest links to the fastest
BATCH = (SLICES, DATA, FSDP)


def sharded() -> bool:
    return jax.sharding.get_abstract_mesh().size > 1


def constrain(x: jax.Array, *spec: str | tuple[str, ...] | None) -> jax.Array:
    return jax.lax.with_sharding_constraint(x, PartitionSpec(*spec)) if sharded() else x


def pick(x_BxSxE: jax.Array, slots_GxP: jax.Array) -> jax.Array:
    """Of each of G parts of a batch, the vectors in some slots, which count from the part's first row."""
    x_GxNxE = x_BxSxE.reshape(len(slots_GxP), -1, x_BxSxE.shape[-1])
    picked_GxPxE = jax.vmap(lambda x, slots: x[slots])(x_GxNxE, slots_GxP)
    return constrain(picked_GxPxE.reshape(-1, x_BxSxE.shape[-1]), BATCH)
