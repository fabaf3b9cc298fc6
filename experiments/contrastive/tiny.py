"""Seconds on a CPU, with no download: for tests, and for trying out a change."""

from ml_collections import ConfigDict

from jaxcode.contrastive.config import base

MODULES = """argparse ast calendar cmd configparser csv difflib fractions gzip inspect json mailbox optparse pprint
    shlex shutil statistics tarfile textwrap zipfile""".split()


def get_config() -> ConfigDict:
    config = base()
    config.update(steps=60, batch_size=16, row_length=128, dtype="float32", eval_functions=100)
    config.update(log_every_steps=5, eval_every_steps=30, checkpoint_every_steps=30)
    config.data.update(sources=tuple(f"python:{name}" for name in MODULES), max_per_project=30, vocab_size=1024)
    config.model.update(layers=1, width=64, heads=8, hidden=128, projection=32)
    config.objective.update(queue=256, momentum=0.9)
    config.optimizer.learning_rate = 5e-3
    return config
