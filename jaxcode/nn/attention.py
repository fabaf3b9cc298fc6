"""Self-attention within the segments of packed rows, by each back end's fused kernel."""

import functools
import math
from collections.abc import Callable
from typing import Literal

import jax
import jax.numpy as jnp
from jax.sharding import PartitionSpec

from jaxcode.nn import axes, tiled_attention

MASKED = -1e9  # as a bias
type Kernel = Callable[[jax.Array, jax.Array, jax.Array, jax.Array], jax.Array]


def choose(name: str, dtype: jnp.dtype, length: int, head_width: int) -> str:
    """Resolves "auto" to the kernel of this machine, or to "xla" for shapes and types that it doesn't take."""
    if name != "auto":
        return name
    device = jax.devices()[0]
    if device.platform == "cpu" and length % tiled_attention.TILE == 0:
        return "xla_tiled"
    if device.platform == "tpu" and length % 128 == 0:
        return "splash"
    ampere = "cuda" in device.client.platform_version and float(device.compute_capability) >= 8
    fits = dtype == jnp.bfloat16 and length % 2 == 0 and head_width % 8 == 0 and head_width <= 128
    return "cudnn" if ampere and fits else "xla"


def attend(q_BxLxNxH: jax.Array, k: jax.Array, v: jax.Array, segments_BxL: jax.Array, kernel: str) -> jax.Array:
    """Padding is a segment like any other, so no token attends to nothing and every gradient is defined."""
    run = KERNELS[kernel]
    if axes.sharded() and kernel != "xla":
        even = q_BxLxNxH.shape[2] % jax.sharding.get_abstract_mesh().shape[axes.TENSOR] == 0
        heads = PartitionSpec(axes.BATCH, None, axes.TENSOR if even else None)
        specs = (heads, heads, heads, PartitionSpec(axes.BATCH))
        run = jax.shard_map(run, in_specs=specs, out_specs=heads, check_vma=False)
    return run(q_BxLxNxH, k, v, segments_BxL)


def biased(q_BxLxNxH: jax.Array, k: jax.Array, v: jax.Array, bias_BxNxLxL: jax.Array) -> jax.Array:
    """In plain XLA, which suits rows of a few dozen tokens."""
    q, k, v = (x.swapaxes(1, 2) for x in (q_BxLxNxH * q_BxLxNxH.shape[-1] ** -0.5, k, v))
    logits = jnp.matmul(q, k.mT, preferred_element_type=jnp.float32) + bias_BxNxLxL
    return (jax.nn.softmax(logits).astype(v.dtype) @ v).swapaxes(1, 2)


def _masked(
    q: jax.Array, k: jax.Array, v: jax.Array, segments: jax.Array, implementation: Literal["xla", "cudnn"]
) -> jax.Array:
    mask_Bx1xLxL = segments[:, None, :, None] == segments[:, None, None, :]
    return jax.nn.dot_product_attention(q, k, v, mask=mask_Bx1xLxL, implementation=implementation)


def _cudnn_packed(q: jax.Array, k: jax.Array, v: jax.Array, segments: jax.Array) -> jax.Array:
    from jaxcode.nn import cudnn_packed

    return cudnn_packed.attend(q, k, v, segments)


def splash(q: jax.Array, k: jax.Array, v: jax.Array, segments: jax.Array, interpret: bool = False) -> jax.Array:
    from jax.experimental.pallas.ops.tpu import splash_attention as pallas

    _, length, heads, width = q.shape
    block = math.gcd(length, 512)
    sizes = pallas.BlockSizes(block, block, block, block, block, block, use_fused_bwd_kernel=True)
    mask = pallas.MultiHeadMask([pallas.FullMask((length, length))] * heads)
    kernel = pallas.make_splash_mha_single_device(mask, block_sizes=sizes, interpret=interpret)
    q, k, v = (x.swapaxes(1, 2) for x in (q * width**-0.5, k, v))
    return jax.vmap(kernel)(q, k, v, pallas.SegmentIds(segments, segments)).swapaxes(1, 2)


KERNELS: dict[str, Kernel] = {
    "xla": functools.partial(_masked, implementation="xla"),
    "xla_tiled": tiled_attention.attend,
    "cudnn": functools.partial(_masked, implementation="cudnn"),
    "cudnn_packed": _cudnn_packed,
    "splash": splash,
}
