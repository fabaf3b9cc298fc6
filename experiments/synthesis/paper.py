"""RobustFill's best model, Attention-C, at its published size: 256 million programs over random strings."""

from ml_collections import ConfigDict

from jaxcode.synthesis.config import base


def get_config() -> ConfigDict:
    config = base()
    config.data.update(tasks=256_000_000, language="paper", real_share=0.0, fewest_shown=4)
    config.data.update(max_input=102, max_output=102, max_tokens=48)  # 100 characters, and the marks
    config.update(steps=250_000, batch_size=1024)
    config.update(log_every_steps=100, eval_every_steps=5000, checkpoint_every_steps=5000)
    config.model.update(variant="attention_c", width=512, embedding=128)
    config.evaluation.update(tasks=1000, beams=(1, 10, 100, 1000), noise=(1, 2, 5, 10))
    return config
