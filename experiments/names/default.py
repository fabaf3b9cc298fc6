"""The shipped `names` model, on the code encoder's sources. Its size and steps suit a few minutes on two CPU cores."""

from ml_collections import ConfigDict

from jaxcode.contrastive.names.config import base
from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config, code = base(), load("contrastive/default").data
    config.data.update(sources=code.sources, test_sources=code.test_sources, max_per_project=2500)
    config.update(steps=2000, batch_size=32, row_length=96, log_every_steps=50, eval_every_steps=1000)
    config.model.update(layers=2, width=96, heads=2, hidden=192, neighbours=2)
    config.decoder.update(layers=1, width=128)
    config.optimizer.update(name="muon", learning_rate=5e-3)
    return config
