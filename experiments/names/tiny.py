"""Seconds on a CPU, on packages that are installed with jaxcode: for tests, and for trying out a change."""

from ml_collections import ConfigDict

from jaxcode.contrastive.names.config import base


def get_config() -> ConfigDict:
    config = base()
    config.data.update(sources=("python:jinja2", "python:rich"), test_sources=("python:click",))
    config.update(steps=60, batch_size=16, row_length=64, dtype="float32", eval_functions=64)
    config.update(log_every_steps=5, eval_every_steps=30, checkpoint_every_steps=30)
    config.model.update(layers=1, width=32, heads=2, hidden=64, neighbours=1)
    config.decoder.update(layers=1, width=32, heads=2, written=512, beam=2)
    config.optimizer.learning_rate = 1e-2
    return config
