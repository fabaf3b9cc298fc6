"""Work on all cores."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import joblib

_WINDOW = 128  # items a worker


def map_in_order[T, R](function: Callable[..., R], items: Iterable[T], workers: int, *arguments: Any) -> Iterator[R]:
    """`function(item, *arguments)` for each item; -1 workers are all cores. Only a window of items is in memory."""
    for window in itertools.batched(items, _WINDOW * joblib.effective_n_jobs(workers)):
        yield from joblib.Parallel(workers)(joblib.delayed(function)(item, *arguments) for item in window)
