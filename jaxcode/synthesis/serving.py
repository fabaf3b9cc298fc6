"""The synthesiser, for serving: from examples and a program so far to the log-probabilities of each next token."""

import jax
import jax.numpy as jnp

from jaxcode.synthesis.characters import Examples
from jaxcode.synthesis.data.sampler import MOST_SHOWN
from jaxcode.synthesis.synthesiser import Synthesiser
from jaxcode.training.export import Export
from jaxcode.training.serving import Served


def served(exported: Export) -> Served:
    synthesiser, data = Synthesiser.of(exported, "float32"), exported.config.data
    asked, written = (data.max_input, data.max_output) if synthesiser.induces else (0, data.max_tokens)

    def score(
        inputs: jax.Array,
        outputs: jax.Array,
        queries: jax.Array,
        shown_BxE: jax.Array,
        tokens_BxT: jax.Array,
        cursors: jax.Array,
    ) -> jax.Array:
        examples = Examples(inputs, outputs, queries, shown_BxE[:, None])
        return jax.nn.log_softmax(synthesiser.network(examples, tokens_BxT[:, None], cursors)[:, 0])

    each = f"b, {MOST_SHOWN}"
    texts = [(f"{each}, {width}", jnp.uint8) for width in (data.max_input, data.max_output, asked)]
    return Served(score, [*texts, (each, jnp.bool), (f"b, {written}", jnp.int32), (f"{each}, {written}", jnp.int32)])
