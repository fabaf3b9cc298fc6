"""Seconds on a CPU, on random rewrites of Python's standard library: for tests, and for trying out a change."""

from ml_collections import ConfigDict

from jaxcode.edits.config import base


def get_config() -> ConfigDict:
    config = base()
    config.update(steps=60, batch_size=16, dtype="float32")
    config.update(log_every_steps=5, eval_every_steps=30, checkpoint_every_steps=30)
    config.data.share = 0.0
    config.synthetic.update(share=1.0, rules=400, max_tokens=24)
    config.rows.update(seed_items=32, seed_steps=16, target_items=32, target_steps=16)
    config.model.update(
        delta=320, vocabulary=128, width=32, heads=2, hidden=64, layers=1, editor_layers=0, decoder_layers=1
    )
    config.evaluation.update(edits=32, seeds=1, beam=1)
    config.optimizer.learning_rate = 1e-2
    return config
