"""Built data sets: where they are kept, and reading them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jaxcode import files
from jaxcode.errors import InputError

FACTS = "facts.json"


def default_root() -> Path:
    return files.cache_dir() / "data"


def is_dataset(folder: Path) -> bool:
    return (folder / FACTS).is_file() and (folder / "dataset_info.json").is_file() and "incomplete" not in folder.name


def built(name: str, root: Path | None = None, fingerprint: str = "*") -> list[Path]:
    """The finished builds of a data set, the newest last."""
    folders = filter(is_dataset, (root or default_root()).glob(f"{name}/{fingerprint}/*"))
    return sorted(folders, key=lambda folder: (folder / FACTS).stat().st_mtime)


def remove_unfinished(parent: Path) -> None:
    """Removes what a killed build left. The caller holds the build's lock."""
    for folder in parent.glob("*incomplete*"):
        shutil.rmtree(folder)


class Dataset:
    def __init__(self, folder: Path) -> None:
        if not is_dataset(folder):
            raise InputError(f"{folder}: not a finished data set")
        self.folder = folder
        self.facts: dict[str, Any] = files.read_json(folder / FACTS)

    def records(self, split: str) -> Sequence[Any]:
        """Random access to a split, which is empty if the data set lacks it."""
        import tensorflow_datasets as tfds

        builder = tfds.builder_from_directory(self.folder)
        present = split in builder.info.splits and builder.info.splits[split].num_examples
        return builder.as_data_source(split) if present else []
