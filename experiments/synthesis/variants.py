"""Every network on the same short tasks of the paper's language, at a size that takes minutes on two cores."""

from collections.abc import Iterator

from ml_collections import ConfigDict

from jaxcode.synthesis.config import VARIANTS, base


def get_config() -> ConfigDict:
    config = base()
    config.data.update(tasks=60_000, language="paper", max_input=32, max_output=20, max_tokens=12)
    config.update(steps=1200, batch_size=32, paddings=())
    config.update(log_every_steps=50, eval_every_steps=600, checkpoint_every_steps=600)
    config.model.update(width=64, embedding=32, layers=2, key_width=32, hidden=128)
    config.evaluation.update(tasks=100, beams=(1, 10), noise=(1, 2))
    config.optimizer.update(name="muon", learning_rate=8e-3)
    return config


def sweep() -> Iterator[dict[str, str]]:
    for variant in VARIANTS:
        yield {"model.variant": variant}
