"""Learning to represent edits, as the trainer sees it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.edits.data import records
from jaxcode.edits.data.batches import KINDS, Batch, Batches
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts import paper
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.models import Network
from jaxcode.edits.models.common import members, norm
from jaxcode.edits.rows import ASSET, Vocabulary
from jaxcode.edits.snippets import Snippet
from jaxcode.errors import InputError
from jaxcode.nn import axes
from jaxcode.nn.attention import MASKED
from jaxcode.training import config as configs
from jaxcode.training import export
from jaxcode.training.datasets import Dataset
from jaxcode.training.task import Outcome, Sketch, Stateless

_VALIDATION_BATCHES, _RECORDS_A_SYMBOL = 24, 0.5


def _mean(values: jax.Array, chosen: jax.Array) -> jax.Array:
    return jnp.where(chosen, values, 0).sum() / chosen.sum().clip(1)


class Objective(Stateless):
    """The likelihood of each target's script, and a pull between the gists of siblings."""

    def __init__(self, config: ConfigDict) -> None:
        self.settings, self.part_rows = config.objective, configs.part_rows(config)

    def loss(self, model: Network, state: Any, batch: Batch, key: Any) -> Outcome:
        deltas_BxSxE, parts = model.encode(batch.seeds), len(batch.kin) // self.part_rows
        given = axes.pick(deltas_BxSxE, batch.sources.reshape(parts, -1)).reshape(*batch.sources.shape, -1)
        given *= (batch.sources >= 0)[..., None]
        likelihoods_BxT, right_BxT = model.teach(batch.targets, given)
        own_BxSxT = members(batch.targets.owners, batch.targets.slots)
        loss = _mean(-jnp.where(own_BxSxT, likelihoods_BxT[:, None], 0).sum(-1), batch.kinds >= 0)
        exact_BxS = (right_BxT[:, None] | ~own_BxSxT).all(-1)
        metrics = {f"accuracy/{kind}": _mean(exact_BxS, batch.kinds == n) for n, kind in enumerate(KINDS[:3])}
        metrics |= {"accuracy": _mean(exact_BxS, batch.kinds >= 0), "edits": (batch.kinds >= 0).sum()}
        if self.settings.contrast:
            gists_GxPxE = deltas_BxSxE[..., : model.gist_width].reshape(parts, -1, model.gist_width)
            metrics["contrast_loss"] = jax.vmap(self._contrast)(gists_GxPxE, batch.kin.reshape(parts, -1)).mean()
            loss += self.settings.contrast * metrics["contrast_loss"]
        tokens = (batch.seeds.segments > 0).sum() + (batch.targets.segments > 0).sum()
        metrics["padding"] = 1 - tokens / (batch.seeds.segments.size + batch.targets.segments.size)
        return Outcome(loss, metrics, tokens, 3 * model.flops(batch.seeds, batch.targets))

    def _contrast(self, gists_PxE: jax.Array, kin_P: jax.Array) -> jax.Array:
        gists = norm(gists_PxE.astype(jnp.float32))
        others = (kin_P != 0) & ~jnp.eye(len(kin_P), dtype=bool)
        logits = jnp.where(others, gists @ gists.T / (gists.shape[1] * self.settings.temperature), MASKED)
        return _mean(-jax.nn.log_softmax(logits), others & (kin_P[:, None] == kin_P))


def _vocabulary(config: ConfigDict, mixture: Sequence[tuple[Any, float]]) -> Vocabulary:
    """From the first records, which are shuffled. A run that continues from an export keeps that one's."""
    if config.init_from:
        return Vocabulary(json.loads(export.Export(export.find(config.init_from)).asset(ASSET)))
    counts: Counter[str] = Counter()
    trees = config.model.encoder == "graph" or config.model.editor == "tree"
    for source, share in mixture:
        for number in range(min(len(source), int(_RECORDS_A_SYMBOL * config.model.vocabulary * share**0.5) + 8)):
            snippets = [Snippet(edit.after, edit.language) for edit in records.edits_of(source[number])]
            counts.update({token for snippet in snippets for token in snippet.tokens})
            counts.update({paper.symbol(node) for each in snippets for node in each.nodes if trees and node.children})
    return Vocabulary.of(counts, config.model.vocabulary)


def sketch(config: ConfigDict) -> Sketch:
    edit = Edit("f(a)", "g(a)", "python")
    stored = list(records.make([(1, [Example(edit)])]))
    part = Batches([(stored, 1.0)], config, Vocabulary.of(Counter(), 16)).pack([], configs.part_rows(config))
    return Sketch(lambda rngs: Network(config, rngs), Objective(config), part)


class Task:
    def __init__(self, config: ConfigDict, *datasets: Dataset) -> None:
        self.config, self.objective = config, Objective(config)
        self.datasets = list(zip(datasets, (section.share for section in configs.data_sections(config)), strict=True))
        for dataset in datasets:
            if dataset.facts["system"] != "edits" or not dataset.records("train"):
                raise InputError(f"{dataset.folder}: has no edits to train on")
        self.vocabulary = _vocabulary(config, self._mixture("train"))
        self.assets: Mapping[str, str] = {ASSET: self.vocabulary.json}
        self.batches = Batches(self._mixture("train"), config, self.vocabulary)
        self._judge = jax.jit(lambda model, batch: self.objective.loss(model, (), batch, None)[:2])

    def _mixture(self, split: str) -> list[tuple[Any, float]]:
        total = sum(share for _, share in self.datasets)
        held = ((dataset, share) for dataset, share in self.datasets if dataset.records(split))
        return [(dataset.arrays(split, list(records.ARRAYS)), share / total) for dataset, share in held]

    def model(self, rngs: nnx.Rngs) -> Network:
        return Network(self.config, rngs)

    def validate(self, model: Network) -> dict[str, float]:
        """The score is the share of targets whose very script the network would write, as a percentage."""
        if not (mixture := self._mixture("validation")):
            return {}
        batches = Batches(mixture, self.config, self.vocabulary)
        losses, metrics = zip(
            *jax.device_get([self._judge(model, batches[n]) for n in range(_VALIDATION_BATCHES)]), strict=True
        )
        shares = {
            name: round(100 * float(np.mean([each[name] for each in metrics])), 2)
            for name in metrics[0]
            if "accuracy" in name
        }
        return {name.replace("accuracy", "score"): value for name, value in shares.items()} | {
            "loss": float(np.mean(losses))
        }
