"""Built data sets: where they are kept, and reading them."""

import functools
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

    @functools.cached_property
    def _builder(self) -> Any:
        import tensorflow_datasets as tfds

        return tfds.builder_from_directory(self.folder)

    def records(self, split: str) -> Sequence[Any]:
        """Random access to a split, which is empty if the data set lacks it."""
        splits = self._builder.info.splits
        return self._builder.as_data_source(split) if split in splits and splits[split].num_examples else []

    def arrays(self, split: str, columns: Sequence[str]) -> Any:
        """As `records`, for only some flat arrays that are stored as bytes. TFDS's decoding would starve a GPU."""
        import grain
        import numpy as np
        import tensorflow_datasets as tfds
        from tensorflow_datasets.proto import tf_example_pb2

        dtypes = {column: self._builder.info.features[column].np_dtype for column in columns}

        def decode(record: bytes) -> dict[str, Any]:
            stored = tf_example_pb2.Example.FromString(record).features.feature
            return {name: np.frombuffer(stored[name].bytes_list.value[0], dtype) for name, dtype in dtypes.items()}

        method = tfds.decode.DeserializeMethod.RAW_BYTES
        return grain.MapDataset.source(self._builder.as_data_source(split, deserialize_method=method)).map(decode)
