"""Work on all cores."""

import itertools
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

_WINDOW = 128  # items a worker
_inherited: list[Callable[[Any], Any]] = []


class Beam(NamedTuple):
    options: str  # of a pipeline, as on a command line


type Workers = int | Beam


def map_in_order[T, R](
    function: Callable[..., R], items: Iterable[T], workers: Workers, *arguments: Any
) -> Iterator[R]:
    """`function(item, *arguments)` for each item; -1 workers are all cores. Only a window of items is in memory."""
    if isinstance(workers, Beam):
        from jaxcode import beam

        yield from beam.map_in_order(function, items, workers.options, arguments)
        return
    if workers == 1:
        yield from (function(item, *arguments) for item in items)
        return
    import joblib

    for window in itertools.batched(items, _WINDOW * joblib.effective_n_jobs(workers)):
        yield from joblib.Parallel(workers)(joblib.delayed(function)(item, *arguments) for item in window)


def _call_inherited(item: Any) -> Any:
    return _inherited[-1](item)


def map_forked[T, R](function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """For jobs of a second or so: the workers start at once, with all that this process has.

    Forking isn't safe once JAX runs, nor on macOS, so the work is then done here.
    """
    if "jax" in sys.modules or sys.platform != "linux":
        yield from map(function, items)
        return
    _inherited.append(function)
    try:
        cores = len(os.sched_getaffinity(0))
        with ProcessPoolExecutor(cores, multiprocessing.get_context("fork")) as pool:
            yield from pool.map(_call_inherited, items, chunksize=max(1, min(16, len(items) // (8 * cores))))
    finally:
        _inherited.pop()
