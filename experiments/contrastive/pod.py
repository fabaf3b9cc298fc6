"""A code encoder of 200 million parameters, for up to 256 chips. Give it far more data than the default's."""

from ml_collections import ConfigDict

from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config = load("contrastive/default")
    config.update(steps=50_000, batch_size=2048, parts=256, row_length=1024, remat=True)
    config.update(log_every_steps=50, eval_every_steps=2000, checkpoint_every_steps=500)
    config.data.update(vocab_size=32_000, max_per_project=0)
    config.model.update(layers=14, width=1024, heads=8, hidden=4096, projection=256, lexical=256)
    config.optimizer.update(name="adamw", learning_rate=4e-4)
    return config
