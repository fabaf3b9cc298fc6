"""Timing a compiled training step on batches that are on the device already."""

import time
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from jaxcode.training import sharding
from jaxcode.training.step import Stepper


def timed_steps(stepper: Stepper, batches: Sequence[Any], mesh: Any, seconds: float) -> tuple[float, list[Any]]:
    """The seconds taken, and the metrics of every step. The first step compiles, and isn't timed."""
    data = jax.device_put(jax.tree.map(lambda x: x[None], batches), sharding.of_batches(mesh))
    state, first = stepper.step(stepper.start(), data[0])
    jax.block_until_ready(state)
    start, log = time.perf_counter(), [first]
    while time.perf_counter() - start < seconds:
        for batch in data:
            state, metrics = stepper.step(state, batch)
            log.append(metrics)
        jax.block_until_ready(state)
    taken, log = time.perf_counter() - start, jax.device_get(log)
    if not np.isfinite([metrics["loss"] for metrics in log]).all():
        raise SystemExit("the loss is not finite, so the timing doesn't count")
    return taken, log
