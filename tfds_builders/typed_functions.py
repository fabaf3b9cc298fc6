"""The `typed_functions` data set."""

import dataclasses
import hashlib
from collections.abc import Iterator
from pathlib import Path

from jaxcode.contrastive.tasks import data
from jaxcode.contrastive.types import labelling

from .labelled import LabelledBuilder


class TypedFunctions(LabelledBuilder):
    system, labeller = "types", labelling.label

    def code_settings(self) -> data.Settings:
        own = {key: getattr(self.settings, key) for key in ("sources", "test_sources")}
        code = {key: tuple(name for name in names if not labelling.is_deeptyper(name)) for key, names in own.items()}
        return dataclasses.replace(self.settings, **code)

    def _files(self, split: str) -> list[Path]:
        names = {"train": self.settings.sources, "test": self.settings.test_sources}.get(split, ())
        return [Path(name).expanduser() for name in names if labelling.is_deeptyper(name)]

    def ready_made(self, split: str) -> Iterator[data.Labelled]:
        return (each for path in self._files(split) for each in labelling.read_deeptyper(path, self.subwords))

    def input_digest(self) -> str:
        paths = self._files("train") + self._files("test")
        return super().input_digest() + "".join(hashlib.sha256(path.read_bytes()).hexdigest() for path in paths)
