"""cuDNN attention over offsets, which skips the work between segments. The one use of a private JAX interface."""

import jax
import jax.numpy as jnp
from jax._src.cudnn import fused_attention_stablehlo as cudnn

from jaxcode.nn import packing


def layout(segments_BxL: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The length and offset of each segment, -1 where there is none.

    The padding counts as a row's last segment: cuDNN need not write the outputs and gradients of tokens outside
    any segment, and masking the outputs alone would let a stray NaN through.
    """
    most = packing.slots(segments_BxL.shape[1]) + 1
    places_BxL = jnp.where(segments_BxL > 0, segments_BxL - 1, segments_BxL.max(1, keepdims=True))
    lengths_BxS = (places_BxL[..., None] == jnp.arange(most)).sum(1, dtype=jnp.int32)
    offsets_BxS = jnp.where(lengths_BxS > 0, lengths_BxS.cumsum(1) - lengths_BxS, -1)
    return jnp.where(lengths_BxS > 0, lengths_BxS, -1), jnp.pad(offsets_BxS, ((0, 0), (0, 1)), constant_values=-1)


def attend(q: jax.Array, k: jax.Array, v: jax.Array, segments_BxL: jax.Array) -> jax.Array:
    lengths, offsets = layout(segments_BxL)
    return cudnn.dot_product_attention(
        q, k, v, q_seqlen=lengths, kv_seqlen=lengths, q_offsets=offsets, kv_offsets=offsets, scale=q.shape[-1] ** -0.5
    )
