"""What a practitioner's command sets before JAX is imported."""

import gc
import os
import sys


def quickly(small: bool) -> None:
    """A network is compiled only the first time, takes no more of a GPU than it needs, and for a `small` job none."""
    from jaxcode import files

    if "jax" not in sys.modules:
        gc.set_threshold(100_000)  # rows and tokens make few cycles, and are made by the million
        if small:
            os.environ.setdefault("JAX_PLATFORMS", "cpu")
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(files.cache_dir() / "compiled"))
        os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
