"""Seconds on a CPU: for tests, and for trying out a change."""

from ml_collections import ConfigDict

from jaxcode.synthesis.config import base


def get_config() -> ConfigDict:
    config = base()
    config.update(steps=60, batch_size=16, dtype="float32", paddings=())
    config.update(log_every_steps=5, eval_every_steps=30, checkpoint_every_steps=30)
    config.data.update(tasks=2000, held_out=50, language="paper", max_input=24, max_output=16, max_tokens=8)
    config.model.update(width=32, embedding=16, layers=1, heads=2, key_width=16, hidden=64)
    config.evaluation.update(tasks=16, beams=(4,), noise=(1,))
    config.optimizer.learning_rate = 1e-2
    return config
