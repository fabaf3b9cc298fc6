"""Rows and cells as callers give them."""

from collections.abc import Iterable
from typing import Any

from jaxcode.synthesis.language import Row
from jaxcode.synthesis.language.sources import NumberedRow


def as_row(cells: Any) -> Row:
    """A row may be one text, and may hold numbers and missing values, as those of a data frame do."""
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        return (as_text(cells),)
    return cells if isinstance(cells, NumberedRow) else tuple(map(as_text, cells))


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or str(cell) in ("nan", "<NA>", "NaT"):
        return ""
    # One gap makes a data frame's whole numbers floats, and its dates have times.
    return str(cell).removesuffix(".0" if isinstance(cell, float) else " 00:00:00")
