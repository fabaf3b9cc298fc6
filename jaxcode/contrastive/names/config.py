"""The keys of a names config, which docs/suggestions.md explains."""

from ml_collections import ConfigDict

from jaxcode.contrastive.config import validate_encoder
from jaxcode.contrastive.tasks.base import config_of
from jaxcode.errors import InputError
from jaxcode.training import config as configs


def base() -> ConfigDict:
    config = config_of("names", "function_names")
    config.decoder = {"layers": 2, "width": 128, "heads": 4, "written": 2048, "beam": 5}
    return config.lock()


def validate(config: ConfigDict) -> None:
    validate_encoder(config)
    configs.require(config, at_least={f"decoder.{key}": 1 for key in config.decoder}, one_of={})
    if config.decoder.width % config.decoder.heads:
        raise InputError("decoder.width must be a multiple of decoder.heads")
