"""Learning to Represent Edits: a vector for a change."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jaxcode.errors import InputError

if TYPE_CHECKING:
    import numpy as np

__all__ = ["embed"]

type Model = str | os.PathLike[str] | None


def embed(pairs: Iterable[tuple[str, str]], language: str = "javascript", model: Model = None) -> np.ndarray:
    """The gist of Δ for each (before, after), as float32 rows of unit length. `model` is an export's folder."""
    from jaxcode.edits import autoencoder  # JAX is slow to import, and mining doesn't need it
    from jaxcode.edits.edit import Edit
    from jaxcode.edits.layouts.example import Example
    from jaxcode.syntax import languages

    languages.syntax_named(language)
    given = list(pairs)
    if not all(isinstance(pair, tuple | list) and [type(side) for side in pair] == [str, str] for pair in given):
        raise InputError("embed takes a list of edits, each a pair of the text before and the text after")
    network = autoencoder.load(model)
    return network.gists(network.vectors([Example(Edit(before, after, language)) for before, after in given]))
