"""Contrastive pre-training, as the trainer sees it."""

import functools
import itertools
from collections.abc import Mapping

import numpy as np
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.contrastive import batches, evaluation, views
from jaxcode.contrastive.batches import COLUMNS, Batches
from jaxcode.contrastive.encoder import Encoder
from jaxcode.contrastive.model import CodeEncoder
from jaxcode.contrastive.objectives import Objective
from jaxcode.errors import InputError
from jaxcode.syntax.subwords import TOKENIZER, Subwords
from jaxcode.training import config as configs
from jaxcode.training.datasets import Dataset
from jaxcode.training.task import Sketch

_USUAL_LENGTH = 120  # subwords of a function


def sketch(config: ConfigDict) -> Sketch:
    rows, subwords = configs.part_rows(config), Subwords.train({"a": 1}, 512)
    part = batches.pack([], rows, config.row_length, batches.most_pairs(rows, config.row_length, _USUAL_LENGTH))
    return Sketch(lambda rngs: CodeEncoder(config, subwords, rngs), Objective(config), part)


class Task:
    def __init__(self, config: ConfigDict, dataset: Dataset) -> None:
        self.config, self.dataset = config, dataset
        self.subwords = Subwords.load(dataset.folder)
        if len(self.subwords.pieces) > config.data.vocab_size:
            raise InputError(f"{dataset.folder}: has {len(self.subwords.pieces)} subwords, more than data.vocab_size")
        self.assets: Mapping[str, str] = {TOKENIZER: self.subwords.json}
        self.objective = Objective(config)
        self.batches = Batches(
            dataset.arrays("train", COLUMNS), configs.part_rows(config), config.row_length, config.seed
        )

    def model(self, rngs: nnx.Rngs) -> CodeEncoder:
        return CodeEncoder(self.config, self.subwords, rngs)

    @functools.cached_property
    def _validation(self) -> list[list[np.ndarray]]:
        records = self.dataset.records("validation")
        functions = (function for index in range(len(records)) for function in views.views_of(records[index]))
        return [function[:2] for function in itertools.islice(functions, self.config.eval_functions)]

    def validate(self, model: CodeEncoder) -> dict[str, float]:
        """Finds functions of the validation projects from one view each."""
        if not self._validation:
            return {}
        encoder = Encoder(model, self.subwords, self.config.row_length, (configs.part_rows(self.config),))
        functions, variants = (encoder.embed_ids(side) for side in zip(*self._validation, strict=True))
        scores = evaluation.retrieval(variants, functions)
        return {"score": scores["mrr"], "recall@1": scores["recall@1"]}
