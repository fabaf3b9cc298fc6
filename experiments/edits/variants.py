"""Encoders, editors, sizes of Δ and objectives on the default's edits of code, for a minute each on two cores."""

from collections.abc import Iterator
from typing import Any

from ml_collections import ConfigDict

from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config = load("edits/default")
    config.text.share = 0.0
    config.update(steps=400, batch_size=16, log_every_steps=20, eval_every_steps=200, checkpoint_every_steps=200)
    config.model.update(width=64, hidden=128, layers=1, decoder_layers=1, vocabulary=1024)
    config.evaluation.update(edits=200, seeds=3, targets=30, beam=1)
    config.optimizer.learning_rate = 8e-3
    return config


def sweep() -> Iterator[dict[str, Any]]:
    yield {"model.delta": 1280}
    yield {"model.delta": 512}
    yield {"model.delta": 160}
    yield {"objective.transfer": False, "objective.contrast": 0.0}
    # The paper's pairs read whole trees, or write whole snippets, so they need longer rows.
    paper = {"model.delta": 512, "objective.transfer": False, "objective.contrast": 0.0}
    for encoder, seed_items in (("bag", 48), ("sequence", 64), ("graph", 192)):
        for editor, target_items in (("sequence", 64), ("tree", 96)):
            rows = {"rows.seed_items": seed_items, "rows.target_items": target_items, "rows.target_steps": 64}
            yield {"model.encoder": encoder, "model.editor": editor} | paper | rows
