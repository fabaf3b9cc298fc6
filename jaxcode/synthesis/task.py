"""Learning to write programs, as the trainer sees it."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.errors import InputError
from jaxcode.synthesis import models
from jaxcode.synthesis.data import records
from jaxcode.synthesis.data.batches import Batch, Batches
from jaxcode.synthesis.data.records import ARRAYS
from jaxcode.synthesis.data.sampler import Settings
from jaxcode.synthesis.language import LANGUAGES
from jaxcode.synthesis.language.tokens import ASSET, Vocabulary
from jaxcode.synthesis.models.common import Network
from jaxcode.training import config as configs
from jaxcode.training.datasets import Dataset
from jaxcode.training.task import Outcome, Sketch, Stateless

_VALIDATION_BATCHES = 16


class Objective(Stateless):
    """The log-likelihood of a whole program, or for induction of a whole output."""

    def loss(self, model: Network, state: Any, batch: Batch, key: Any) -> Outcome:
        logits, targets = model(batch.examples, batch.targets, batch.cursors), batch.targets.astype(jnp.int32)
        losses = optax.softmax_cross_entropy(logits, jax.nn.one_hot(targets, logits.shape[-1], dtype=logits.dtype))
        tokens_BxG, wrong = batch.real.sum(-1), (logits.argmax(-1) != targets) & batch.real
        tasks = (tokens_BxG > 0).sum()
        metrics = {"accuracy": 1 - wrong.any(-1).sum() / tasks, "tasks": tasks}
        flops = 3 * model.flops(batch.examples, (batch.examples.groups * tokens_BxG[..., None]).sum(1))
        return Outcome((losses * batch.real).sum() / tasks, metrics, tokens_BxG.sum(), flops)


_judge = jax.jit(lambda model, batch: Objective().loss(model, (), batch, None))


def sketch(config: ConfigDict) -> Sketch:
    """At the widest padding."""
    widest = configs.override(config, {"paddings": ()})
    part = Batches(records.make_block(("train", 0, 8), Settings.of(config.data)), widest)[0]
    return Sketch(
        lambda rngs: models.build(config, records.vocabulary_of(config.data.language), rngs), Objective(), part
    )


class Task:
    def __init__(self, config: ConfigDict, dataset: Dataset) -> None:
        self.config, self.dataset, self.objective = config, dataset, Objective()
        if dataset.facts["name"] != "flashfill":
            raise InputError(f"{dataset.folder}: not a flashfill data set")
        for key in ("language", "fewest_shown", "max_input", "max_output", "max_tokens"):
            if (built := dataset.facts["settings"][key]) != config.data[key]:
                raise InputError(f"{dataset.folder}: was built with data.{key}={built}, not {config.data[key]}")
        self.assets: Mapping[str, str] = {ASSET: (dataset.folder / ASSET).read_text(encoding="utf-8")}
        self.vocabulary = Vocabulary(LANGUAGES[config.data.language], self.assets[ASSET])
        self.batches = Batches(dataset.arrays("train", list(ARRAYS)), config)

    def model(self, rngs: nnx.Rngs) -> Network:
        return models.build(self.config, self.vocabulary, rngs)

    def validate(self, model: Network) -> dict[str, float]:
        """The score is the share of tasks whose very program the network would write, as a percentage."""
        if not self.dataset.records("validation"):
            return {}
        config = self.config.copy_and_resolve_references()
        config.update(paddings=(), accumulate=1)
        batches = Batches(self.dataset.arrays("validation", list(ARRAYS)), config)
        outcomes = jax.device_get([_judge(model, batches[number]) for number in range(_VALIDATION_BATCHES)])
        accuracy = np.mean([outcome.metrics["accuracy"] for outcome in outcomes])
        return {"score": round(100 * float(accuracy), 2), "loss": float(np.mean([each.loss for each in outcomes]))}
