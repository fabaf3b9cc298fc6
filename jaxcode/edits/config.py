"""The keys of an edits config, which docs/edits.md explains."""

import dataclasses

from ml_collections import ConfigDict

from jaxcode.edits import layouts
from jaxcode.edits.data.settings import Mined, Synthetic
from jaxcode.errors import InputError
from jaxcode.training import config as configs

SOURCES = {"data": "code_edits", "text": "text_edits", "synthetic": "synthetic_edits"}


def base() -> ConfigDict:
    config = configs.shared("edits")
    for (key, name), settings in zip(SOURCES.items(), (Mined(), Mined(), Synthetic()), strict=True):
        config[key] = dataclasses.asdict(settings) | {"name": name, "path": "", "share": float(key == "data")}
    config.rows = {"seed_items": 48, "seed_steps": 24, "target_items": 64, "target_steps": 24}
    config.model = {
        "encoder": "script",
        "editor": "spans",
        "delta": 1280,
        "vocabulary": 1024,
        "width": 128,
        "heads": 4,
        "hidden": 256,
        "layers": 2,
        "editor_layers": 1,
        "decoder_layers": 2,
        "context": 0,
    }
    config.objective = {"transfer": True, "contrast": 0.3, "temperature": 0.15, "without_delta": 0.03}
    config.evaluation = {"edits": 500, "seeds": 10, "targets": 100, "beam": 2, "labelled": ()}
    return config.lock()


def validate(config: ConfigDict) -> None:
    model = config.model
    sizes = [f"model.{key}" for key in ("width", "heads", "hidden", "layers", "decoder_layers")]
    sizes += [f"evaluation.{key}" for key in ("edits", "seeds", "targets", "beam")]
    natural = [f"{key}.share" for key in SOURCES] + ["model.editor_layers", "model.context", "objective.contrast"]
    configs.require(
        config,
        at_least=dict.fromkeys(sizes, 1)
        | dict.fromkeys([*natural, "objective.without_delta"], 0)
        | {f"rows.{key}": 8 for key in config.rows}
        | {"model.delta": 40, "model.vocabulary": 16, "objective.temperature": 1e-3},
        one_of={"model.encoder": tuple(layouts.ENCODERS), "model.editor": tuple(layouts.EDITORS)},
    )
    if model.width % model.heads:
        raise InputError(f"model.width ({model.width}) must be a multiple of model.heads ({model.heads})")
    if not any(config[key].share for key in SOURCES):
        raise InputError("one of data.share, text.share and synthetic.share must be above 0")
    if any(config[key].name == "fixer_edits" for key in SOURCES):
        raise InputError(
            "fixer_edits is for evaluation: a model that trained on a fixer says nothing of transfer to it"
        )
