"""The edit encoder, for serving: from the arrays of `rows.Rows` to the Δ in each slot."""

import jax.numpy as jnp

from jaxcode.edits import layouts
from jaxcode.edits.autoencoder import Autoencoder
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.rows import Rows
from jaxcode.training.export import Export
from jaxcode.training.serving import Served

ITEMS, STEPS = 128, 64


def served(exported: Export) -> Served:
    network = Autoencoder.of(exported, "float32").network
    like = layouts.ENCODERS[exported.config.model.encoder](Example(Edit("f(a)", "g(a)", "python")))
    items, steps = f"b, {ITEMS}", f"b, {STEPS}"
    shapes = [f"{items}, {like.items.shape[1]}", items, items, f"{steps}, {like.steps.shape[1]}", steps, steps, steps]
    return Served(lambda *arrays: network.encode(Rows(*arrays)), [(shape, jnp.int32) for shape in shapes])
