"""Batches, read and put on the devices ahead of the step that needs them."""

from collections.abc import Sequence
from typing import Any

import grain
import jax
import numpy as np
from jax.sharding import Mesh

from jaxcode.training import sharding


def prefetch(batches: Sequence[Any], steps: range, accumulate: int, mesh: Mesh) -> grain.DatasetIterator:
    """For each step, its batches stacked."""
    placement = sharding.of_batches(mesh)

    def load(step: int) -> Any:
        own = [batches[step * accumulate + part] for part in range(accumulate)]
        return jax.device_put(jax.tree.map(lambda *arrays: np.stack(arrays), *own), placement)

    options = grain.ReadOptions(num_threads=2, prefetch_buffer_size=4)
    return iter(grain.MapDataset.range(steps.start, steps.stop).map(load).to_iter_dataset(options))
