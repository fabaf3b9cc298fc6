"""The code encoder, for serving: from rows of subwords, and the length of each, to unit vectors."""

import jax
import jax.numpy as jnp
from flax import nnx

from jaxcode.contrastive.model import CodeEncoder
from jaxcode.nn import packing
from jaxcode.syntax.subwords import Subwords
from jaxcode.training.export import Export
from jaxcode.training.serving import Served


def served(exported: Export) -> Served:
    config, subwords = exported.config, Subwords.load(exported.folder)
    config.model.attention, config.dtype, length = "xla", "float32", config.row_length
    model = exported.restore(nnx.eval_shape(lambda: CodeEncoder(config, subwords, nnx.Rngs(0))))

    def embed(ids_BxL: jax.Array, lengths_B: jax.Array) -> jax.Array:
        real = (jnp.arange(length) < lengths_B[:, None]).astype(jnp.int32)
        rows = packing.Rows(ids_BxL * real, real, jnp.arange(length) * real)
        return model(rows, jnp.arange(ids_BxL.shape[0]) * packing.slots(length))

    return Served(embed, [(f"b, {length}", jnp.int32), ("b", jnp.int32)])
