"""The keys of a synthesis config, which docs/synthesis.md explains."""

import dataclasses

from ml_collections import ConfigDict

from jaxcode.errors import InputError
from jaxcode.synthesis.data.sampler import Settings
from jaxcode.training import config as configs

VARIANTS = ("basic", "attention_a", "attention_b", "attention_c", "induction", "transformer")


def base() -> ConfigDict:
    config = configs.shared("synthesis")
    config.data.update(dataclasses.asdict(Settings()), name="flashfill")
    config.paddings = (0.375, 0.6)
    config.model = {
        "variant": "transformer",
        "width": 128,
        "embedding": 128,
        "layers": 3,
        "encoder_layers": 0,
        "heads": 4,
        "key_width": 48,
        "hidden": 256,
    }
    config.evaluation = {"tasks": 100, "beams": (1, 10, 32), "noise": (1, 2, 5), "suites": ""}
    return config.lock()


def validate(config: ConfigDict) -> None:
    model, evaluation = config.model, config.evaluation
    sizes = [f"model.{key}" for key in model if key not in ("variant", "encoder_layers")]
    configs.require(
        config,
        at_least=dict.fromkeys([*sizes, "evaluation.tasks"], 1) | {"model.encoder_layers": 0},
        one_of={"model.variant": VARIANTS},
    )
    Settings.of(config.data)  # which checks them
    if model.variant == "transformer" and (model.heads % 2 or model.width % model.heads):
        raise InputError(f"model.heads ({model.heads}) must be even, and divide model.width ({model.width})")
    if not all(isinstance(share, float) and 0 < share < 1 for share in config.paddings):
        raise InputError("paddings are shares of the longest sizes, and must lie between 0 and 1")
    if not evaluation.beams or not all(type(n) is int and n > 0 for n in (*evaluation.beams, *evaluation.noise)):
        raise InputError("evaluation.beams and evaluation.noise are lists of positive whole numbers")
