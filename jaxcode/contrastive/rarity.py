"""Counts how rare each lexical feature is: `python -m jaxcode.contrastive.rarity CODE_VIEWS_FOLDER OUT.npy`."""

import sys
from pathlib import Path

import numpy as np

from jaxcode import progress
from jaxcode.contrastive import lexical, views
from jaxcode.syntax import languages
from jaxcode.training.datasets import Dataset

_RECORDS = 3000


def count(dataset: Dataset) -> np.ndarray:
    """The inverse document frequency in the first records of the training split, which are shuffled."""
    records, counts, total = dataset.records("train"), np.zeros(lexical.FEATURES), 0
    for record in map(records.__getitem__, progress.bar(range(min(len(records), _RECORDS)), "Counting", "records")):
        for language, code in zip(views.texts_of(record, "language"), views.texts_of(record, "code"), strict=True):
            tokens = lexical.tokens_of(code, languages.named(language))
            counts[list(set(lexical.shape_features(tokens)).union(*lexical.topic_features(tokens)))] += 1
            total += 1
    return np.round(np.log((total + 1) / (counts + 1)) / 9 * lexical.RARITY_UNIT).clip(1, 255).astype(np.uint8)


if __name__ == "__main__":
    np.save(sys.argv[2], count(Dataset(Path(sys.argv[1]))))
