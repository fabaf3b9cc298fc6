"""The keys of a types config, which docs/suggestions.md explains."""

from ml_collections import ConfigDict

from jaxcode.contrastive.config import validate_encoder
from jaxcode.contrastive.tasks.base import config_of
from jaxcode.training import config as configs


def base() -> ConfigDict:
    config = config_of("types", "typed_functions")
    config.model.types = 512
    return config.lock()


def validate(config: ConfigDict) -> None:
    validate_encoder(config)
    configs.require(config, at_least={"model.types": 6}, one_of={})
