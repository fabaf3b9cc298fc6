"""Finding an export, which needs no JAX."""

import os
from pathlib import Path

from jaxcode import storage
from jaxcode.errors import InputError

MANIFEST, WEIGHTS, CARD = "model.json", "weights.safetensors", "card.json"
SHIPPED = Path(__file__).parents[1] / "pretrained"

type Model = str | os.PathLike[str] | None  # None for the shipped one


def find(model: str | os.PathLike[str]) -> Path:
    """The export at a path, that of the run there, or the shipped one of that name."""
    path = storage.fetched(model)
    for folder in (path, path / "export", SHIPPED / model):
        if (folder / MANIFEST).is_file():
            return folder
    shipped = ", ".join(sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}")))
    raise InputError(f"{model}: not an export, a finished run, or a shipped model ({shipped})")
