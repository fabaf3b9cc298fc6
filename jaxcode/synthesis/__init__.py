"""RobustFill: string programs from examples."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from jaxcode.errors import InputError

if TYPE_CHECKING:
    from jaxcode.synthesis.learned import Learned

__all__ = ["fill", "learn", "load"]

type Model = str | os.PathLike[str] | None


def learn(examples: Iterable[tuple[Any, Any]], rows: Iterable[Any] = (), model: Model = None) -> Learned | None:
    """The likeliest program that turns each example's cells into its output, or None if nothing fits.

    `rows` are those that it will be run on; they help to choose. `model` is an export's folder.
    """
    from jaxcode.synthesis import learning
    from jaxcode.synthesis.given import as_row, as_text

    pairs = list(examples)
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError("learn takes one or more examples, each a pair of a row's cells and its output")
    shown = [(as_row(cells), as_text(output)) for cells, output in pairs]
    unfilled = list(map(as_row, rows.itertuples(index=False) if hasattr(rows, "itertuples") else rows))
    if len(widths := {len(row) for row in (*(cells for cells, _ in shown), *unfilled)}) > 1 or 0 in widths:
        raise InputError(f"every row must have the same number of cells, at least one, but they have {sorted(widths)}")
    return learning.learn(shown, unfilled, learning.network_of(model))


def load(path: str | os.PathLike[str]) -> Learned:
    """A program that `save`, or `jaxcode fill --save`, has kept."""
    from jaxcode.synthesis.learned import Learned

    return Learned.load(path)


def fill(frame: Any, column: Any = None, guess: bool = False, model: Model = None) -> Any:
    """A copy of a pandas data frame, with the gaps of a column filled as `jaxcode fill` would."""
    from jaxcode.synthesis import learning
    from jaxcode.synthesis.tables import frames

    return frames.fill(frame, column, guess, learning.network_of(model))
