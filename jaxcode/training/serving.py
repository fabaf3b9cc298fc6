"""A network with its weights as one StableHLO file, which runs without jaxcode."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax

from jaxcode import systems
from jaxcode.errors import InputError
from jaxcode.training.export import Export

PLATFORMS = ("cpu", "cuda", "tpu")


class Served(NamedTuple):
    function: Callable[..., jax.Array]
    arguments: Sequence[tuple[str, Any]]  # the shape and type of each; a name in a shape is any size


def stablehlo(exported: Export) -> bytes:
    """In float32 and plain XLA, so that one file suits every platform."""
    try:
        module = systems.module(exported.config.system, "serving")
    except ModuleNotFoundError:
        raise InputError(f"{exported.folder}: a model of {exported.config.system} has no StableHLO form") from None
    function, arguments = module.served(exported)
    scope = jax.export.SymbolicScope()
    shapes = (jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape, scope=scope), dtype) for shape, dtype in arguments)
    return bytes(jax.export.export(jax.jit(function), platforms=PLATFORMS)(*shapes).serialize())
