"""The edit autoencoder: any encoder with any editor."""

import jax
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.edits.models.common import Editor, Encoder, Maker
from jaxcode.edits.models.paper import PaperEditor, PaperEncoder
from jaxcode.edits.models.reader import Reader
from jaxcode.edits.models.script_encoder import ScriptEncoder
from jaxcode.edits.models.span_editor import SpanEditor
from jaxcode.edits.rows import Rows


class Network(nnx.Module):
    def __init__(self, config: ConfigDict, rngs: nnx.Rngs) -> None:
        make, scripts, spans = Maker(config, rngs), config.model.encoder == "script", config.model.editor == "spans"
        self.reader = nnx.data(Reader(make) if scripts or spans else None)
        self.encoder: Encoder = ScriptEncoder(make) if scripts else PaperEncoder(make)
        self.editor: Editor = SpanEditor(make) if spans else PaperEditor(make)
        # The first numbers of Δ, by which edits are compared.
        self.gist_width: int = getattr(self.encoder, "gist_width", config.model.delta)

    def encode(self, seeds: Rows) -> jax.Array:
        return self.encoder(seeds, self.reader)

    def teach(self, targets: Rows, delta_BxSxE: jax.Array) -> tuple[jax.Array, jax.Array]:
        return self.editor.teach(self.editor.read(targets, delta_BxSxE, self.reader), targets)

    def flops(self, seeds: Rows, targets: Rows) -> jax.Array:
        """Of one pass forward through the dense layers, without padding."""
        return self.encoder.flops(seeds, self.reader) + self.editor.flops(targets, self.reader)
