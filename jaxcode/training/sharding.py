"""The mesh, and the rules by which state is spread over it."""

import math
import re
from typing import Any

import jax
from jax.experimental import mesh_utils
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from jaxcode.errors import InputError
from jaxcode.nn.axes import ALL, BATCH, FSDP, SLICES, TENSOR

# The first rule that matches the end of a path decides; what none matches is replicated. The optimiser's moments and
# any copy of the parameters have the same endings, and so lie as the parameters do.
RULES = (
    (r"(qkv|up)/kernel", (FSDP, TENSOR)),
    (r"(out|down)/kernel", (TENSOR, FSDP)),
    (r"kernel|embedding", (FSDP, None)),
    (r"recurrent", (None, FSDP, None)),
)


def mesh_shape(config: ConfigDict, devices: int, slices: int = 1) -> dict[str, int]:
    """One axis may be -1, and then takes the devices that the others leave. Slices of 0 are as many as there are."""
    shape = {axis: config.mesh[axis] for axis in ALL} | {SLICES: config.mesh.slices or slices}
    asked = ", ".join(f"{axis}={size}" for axis, size in shape.items() if (axis, size) != (SLICES, 1))
    if list(shape.values()).count(-1) > 1 or any(size < 1 and size != -1 for size in shape.values()):
        raise InputError(f"mesh ({asked}): sizes must be positive, and only one may be -1")
    fixed = abs(math.prod(shape.values()))
    if fixed > devices or (-1 in shape.values() and devices % fixed):
        raise InputError(f"mesh ({asked}) doesn't fit the {devices} devices here")
    shape = {axis: devices // fixed if size == -1 else size for axis, size in shape.items()}
    if config.batch_size % (ways := math.prod(shape[axis] for axis in BATCH)):
        axes = "mesh.slices times " * (shape[SLICES] > 1) + "mesh.data times mesh.fsdp"
        raise InputError(f"batch_size ({config.batch_size}) must be a multiple of {axes} ({ways})")
    return shape


def make_mesh(config: ConfigDict) -> Mesh:
    # GPUs count their hosts as slices, though any two of them can talk.
    slices = len(
        {device.slice_index for device in jax.devices() if device.platform == "tpu" and hasattr(device, "slice_index")}
    )
    shape = mesh_shape(config, jax.device_count(), max(1, slices))
    sizes, types = tuple(shape.values()), (AxisType.Auto,) * len(shape)
    if jax.process_count() > 1 and math.prod(sizes) < jax.device_count():
        raise InputError(f"the mesh must take all {jax.device_count()} devices of the processes; leave an axis at -1")
    if slices > 1:
        return Mesh(mesh_utils.create_hybrid_device_mesh((1, *sizes[1:]), (sizes[0], 1, 1, 1)), ALL, types)
    devices = jax.devices()[: math.prod(sizes)]
    return Mesh(mesh_utils.create_device_mesh(sizes, devices, allow_split_physical_axes=True), ALL, types)


def of_state(state: Any, mesh: Any) -> Any:
    def sharding(path: tuple[Any, ...], leaf: Any) -> NamedSharding:
        name = jax.tree_util.keystr(path, simple=True, separator="/")
        spec = next((spec for pattern, spec in RULES if re.search(f"(^|/)({pattern})$", name)), ())
        even = (
            axis if axis and size % mesh.shape[axis] == 0 else None
            for axis, size in zip(spec, leaf.shape, strict=False)
        )
        return NamedSharding(mesh, PartitionSpec(*even))

    return jax.tree.map_with_path(sharding, state)


def of_batches(mesh: Any) -> NamedSharding:
    """For the stacked batches of one step."""
    return NamedSharding(mesh, PartitionSpec(None, BATCH))
