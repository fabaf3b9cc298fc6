"""What the devices are, and the most they can compute."""

import functools
import platform
import time

import jax
import jax.numpy as jnp
import joblib

from jaxcode.training import topologies

# Dense bfloat16 TFLOP/s as their makers state them. The first name found in a device's kind decides.
_PEAKS = {"H100 PCIe": 756, "H200": 989, "A100": 312} | {
    chip.kind: chip.teraflops for chip in topologies.CHIPS.values()
}


def describe(devices: int = 0) -> str:
    if jax.default_backend() == "cpu":
        return f"{joblib.cpu_count()} CPU cores ({platform.machine()})"
    return f"{devices or jax.device_count()} x {jax.local_devices()[0].device_kind}"


def peak_flops(devices: int) -> float:
    """A second, over all devices. Simulated CPU devices share one processor."""
    kind = jax.local_devices()[0].device_kind
    stated = next((teraflops * 1e12 for name, teraflops in _PEAKS.items() if name in kind), None)
    return (stated or _measured()) * (1 if jax.default_backend() == "cpu" else devices)


@functools.cache
def _measured() -> float:
    size, dtype = (1024, jnp.float32) if jax.default_backend() == "cpu" else (8192, jnp.bfloat16)
    x, times = jnp.ones((size, size), dtype), []
    for _ in range(8):
        start = time.perf_counter()
        (x @ x).block_until_ready()
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)
