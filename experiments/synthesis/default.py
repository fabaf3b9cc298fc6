"""The shipped `fill` model. Its size and steps suit two CPU cores."""

from ml_collections import ConfigDict

from jaxcode.synthesis.config import base


def get_config() -> ConfigDict:
    config = base()
    config.data.update(tasks=520_000, noise=0.08, max_input=72, max_output=40, max_tokens=28)
    config.update(steps=7000, batch_size=48, paddings=(0.35, 0.5, 0.7))
    config.update(log_every_steps=100, eval_every_steps=1000, checkpoint_every_steps=500)
    config.optimizer.update(name="muon", learning_rate=4e-3, warmup=0.02)
    return config
