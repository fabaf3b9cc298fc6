"""The paper's comparison: three kinds of pre-training, and then names and types from each and from scratch.

It suits an hour on two CPU cores. Name a file of solutions in `eval_solutions` below to score clones too.
"""

from collections.abc import Iterator

from ml_collections import ConfigDict

from jaxcode.training.config import load

OBJECTIVES = (
    {"contrast": "none", "mask_rate": 0.15},
    {"contrast": "in_batch", "mask_rate": 0.0},
    {"contrast": "in_batch", "mask_rate": 0.15, "contrast_weight": 4.0},
)


def get_config() -> ConfigDict:
    config, task = load("contrastive/default"), load("types/default")
    # Whatever a task is tested on is kept out of pre-training too.
    config.data.test_sources += task.data.test_sources
    config.update(steps=1500, row_length=task.row_length, eval_every_steps=500, eval_solutions="")
    config.model.update({key: task.model[key] for key in ("layers", "width", "heads", "hidden")}, lexical=0)
    return config


def sweep() -> Iterator[ConfigDict]:
    for objective in OBJECTIVES:
        config = get_config()
        config.objective.update(objective)
        yield config
    for task in ("names", "types"):
        for start in ("", *(f"point:{number}" for number in range(len(OBJECTIVES)))):
            config = load(f"{task}/default")
            config.update(pretrained=start, steps=600)
            config.data.tokenizer = "point:0"
            yield config
