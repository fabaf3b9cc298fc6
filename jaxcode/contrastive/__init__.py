"""ContraCode: a vector for what a function does, learned from compiler-made variants."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jaxcode.contrastive.augmenter import augment
from jaxcode.errors import InputError

if TYPE_CHECKING:
    import numpy as np

__all__ = ["augment", "embed", "similarity"]


def embed(
    codes: Iterable[str], language: str = "javascript", model: str | os.PathLike[str] | None = None
) -> np.ndarray:
    """The network's vector for each piece of code, as float32 rows of unit length. `model` is an export's folder."""
    from jaxcode.contrastive import encoder  # JAX is slow to import, and `augment` doesn't need it

    if isinstance(codes, str):
        raise InputError("embed takes a list of strings, not one string")
    return encoder.load(model).embed(list(codes), language)


def similarity(
    codes: Iterable[str],
    others: Iterable[str],
    language: str = "javascript",
    model: str | os.PathLike[str] | None = None,
) -> np.ndarray:
    """From 0 to 1 for each pair, as float32 [n, m]. Above 0.5 is a copy's score; below, how alike the topics are."""
    from jaxcode.contrastive import encoder, scoring

    if isinstance(codes, str) or isinstance(others, str):
        raise InputError("similarity takes two lists of strings, not one string")
    return scoring.combine(scoring.compare(list(codes), list(others), language, encoder.load(model)))
