"""An edit autoencoder for up to 256 chips. Give it far more histories than the default's."""

from ml_collections import ConfigDict

from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config = load("edits/default")
    config.update(steps=50_000, batch_size=16_384, parts=256)
    config.update(log_every_steps=50, eval_every_steps=2000, checkpoint_every_steps=500)
    config.synthetic.rules = 5_000_000
    config.rows.update(seed_items=128, seed_steps=64, target_items=128, target_steps=64)
    config.model.update(vocabulary=8192, width=768, heads=6, hidden=3072, layers=4, editor_layers=2, decoder_layers=4)
    config.optimizer.update(name="adamw", learning_rate=4e-4)
    return config
