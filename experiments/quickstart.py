"""Every system in a few minutes on a laptop, from what is on it already."""

from collections.abc import Iterator

from ml_collections import ConfigDict

from jaxcode.contrastive.config import base
from jaxcode.training.config import load


def get_config() -> ConfigDict:
    """A small code encoder, on the standard library of the Python that runs it."""
    config = base()
    config.update(steps=300, batch_size=24, row_length=128, eval_functions=500)
    config.update(log_every_steps=10, eval_every_steps=100, checkpoint_every_steps=100)
    config.data.update(sources=("python:stdlib",), max_per_project=80, vocab_size=2048)
    config.model.update(layers=1, width=96, heads=2, hidden=192, neighbours=2, projection=64, lexical=448)
    config.optimizer.update(name="muon", learning_rate=5e-3)
    return config


def synthesiser() -> ConfigDict:
    """A small writer of string programs, on short synthetic tasks."""
    config = load("synthesis/tiny")
    config.update(steps=300, log_every_steps=10, eval_every_steps=100, checkpoint_every_steps=100)
    config.data.update(tasks=8000, held_out=200)
    config.model.update(width=48, heads=4, hidden=96)
    config.evaluation.update(tasks=48, beams=(8,))
    config.optimizer.update(name="muon", learning_rate=1e-2)
    return config


def editor() -> ConfigDict:
    """A small edit autoencoder, on random rewrites of the standard library."""
    config = load("edits/tiny")
    config.update(steps=300, log_every_steps=10, eval_every_steps=100, checkpoint_every_steps=100)
    config.synthetic.rules = 2000
    config.optimizer.update(name="muon", learning_rate=1e-2)
    return config


def sweep() -> Iterator[ConfigDict]:
    yield get_config()
    yield synthesiser()
    yield editor()
