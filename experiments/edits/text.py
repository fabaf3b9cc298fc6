"""The paper's pair for prose: an aligned-sequence encoder, and a sequence editor with copying.

For the paper's own data, name WikiAtomicEdits' files in `text.sources`.
"""

from ml_collections import ConfigDict

from jaxcode.training.config import load


def get_config() -> ConfigDict:
    config, default = load("edits/paper"), load("edits/default")
    config.data.share = 0.0
    config.text.update(sources=default.text.sources, test_sources=default.text.test_sources, share=1.0)
    config.update(steps=20_000)
    config.rows.update(seed_items=128, target_items=128, target_steps=128)
    config.model.update(editor="sequence", context=0)
    return config
