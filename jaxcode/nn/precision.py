"""The type that products are computed in. Parameters are always float32."""

import jax
import jax.numpy as jnp


def compute_dtype(name: str) -> jnp.dtype:
    """For "auto": bfloat16 on accelerators, and float32 on CPUs, most of which only emulate bfloat16."""
    if name == "auto":
        name = "float32" if jax.default_backend() == "cpu" else "bfloat16"
    return jnp.dtype(name)
