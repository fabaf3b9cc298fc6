"""The axes of the device mesh, and how activations lie on them."""

import jax
from jax.sharding import PartitionSpec

DATA, FSDP, TENSOR = "data", "fsdp", "tensor"
BATCH = (DATA, FSDP)


def sharded() -> bool:
    return jax.sharding.get_abstract_mesh().size > 1


def constrain(x: jax.Array, *spec: str | tuple[str, ...] | None) -> jax.Array:
    return jax.lax.with_sharding_constraint(x, PartitionSpec(*spec)) if sharded() else x
