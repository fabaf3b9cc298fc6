"""ContraCode's Transformer under momentum contrast.

Give it data with `--config.data.sources=...`; the paper's is CodeSearchNet's JavaScript. For its BiLSTM, set
`model.encoder=lstm` and `model.layers=2`. For its hybrid: `objective.mask_rate=0.15`, `objective.contrast_weight=4`
and `objective.queue=61440`.
"""

from ml_collections import ConfigDict

from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config = load("contrastive/default")
    config.update(steps=100_000, batch_size=64, row_length=1024)
    config.update(log_every_steps=100, eval_every_steps=2000, checkpoint_every_steps=2000)
    config.data.update(vocab_size=8000, subword_rate=1.0, subword_alpha=0.1, max_per_project=0)
    config.model.update(layers=6, width=512, heads=8, hidden=2048, projection=128, neighbours=0, lexical=0)
    config.objective.update(contrast="momentum", temperature=0.07, queue=107_520, momentum=0.999, mask_rate=0.0)
    config.optimizer.update(name="adamw", learning_rate=1e-4)
    return config
