"""A writer of string programs for up to 256 chips."""

from ml_collections import ConfigDict

from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config = load("synthesis/default")
    config.update(steps=30_000, batch_size=16_384, parts=256)
    config.update(log_every_steps=50, eval_every_steps=2000, checkpoint_every_steps=500)
    config.data.tasks = 500_000_000
    config.model.update(width=768, layers=8, encoder_layers=2, heads=6, hidden=3072)
    config.optimizer.update(name="adamw", learning_rate=4e-4)
    return config
