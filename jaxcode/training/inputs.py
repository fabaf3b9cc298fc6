"""Batches, read and put on the devices ahead of the step that needs them."""

import functools
from collections.abc import Sequence
from typing import Any

import grain
import jax
import numpy as np
from jax.sharding import Mesh
from ml_collections import ConfigDict

from jaxcode.training import sharding


def prefetch(parts: Sequence[Any], steps: range, config: ConfigDict, mesh: Mesh) -> grain.DatasetIterator:
    """For each step, its batches stacked. A host makes only those parts of a batch that its devices have rows of."""
    placement, count, accumulate, rows = sharding.of_batches(mesh), config.parts, config.accumulate, config.batch_size
    size = rows // count
    indices = placement.addressable_devices_indices_map((accumulate, rows)).values()
    spans = (index[1].indices(rows) for index in indices if index)
    own = sorted({row // size for start, stop, _ in spans for row in range(start, stop)})

    def shard(arrays: Sequence[np.ndarray], index: Any) -> np.ndarray:
        start, stop, _ = index[1].indices(rows)
        first, last = own.index(start // size), own.index((stop - 1) // size)
        return np.concatenate(arrays[first : last + 1], 1)[:, start % size :][:, : stop - start]

    def placed(*arrays: np.ndarray) -> jax.Array:
        shape = (accumulate, rows, *arrays[0].shape[2:])
        return jax.make_array_from_callback(shape, placement, functools.partial(shard, arrays))

    def stacked(step: int, part: int) -> Any:
        batches = [parts[(step * accumulate + number) * count + part] for number in range(accumulate)]
        return jax.tree.map(lambda *arrays: np.stack(arrays), *batches)

    def load(step: int) -> Any:
        return jax.tree.map(placed, *(stacked(step, part) for part in own))

    options = grain.ReadOptions(num_threads=2, prefetch_buffer_size=4)
    return iter(grain.MapDataset.range(steps.start, steps.stop).map(load).to_iter_dataset(options))
