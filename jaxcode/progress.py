"""Progress and explanations, on standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def bar(iterable: Iterable[Any] | None, description: str, unit: str, **options: Any) -> tqdm:
    """A progress bar that updates seldom when it is written to a log."""
    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(iterable, description, unit=f" {unit}", mininterval=interval, dynamic_ncols=True, **options)
