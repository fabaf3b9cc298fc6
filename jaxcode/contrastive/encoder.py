"""Vectors for code, from an exported model."""

import collections
import itertools
import math
import os
from collections.abc import Iterator, Sequence

import jax
import numpy as np
from flax import nnx

from jaxcode.contrastive.model import CodeEncoder
from jaxcode.errors import InputError
from jaxcode.nn import packing
from jaxcode.syntax import languages
from jaxcode.syntax.subwords import UNKNOWN, Subwords
from jaxcode.training import export

_run = jax.jit(CodeEncoder.__call__)


class Encoder:
    """Packs its input into batches of one of a few `row_counts`, so that it compiles only that many times."""

    def __init__(self, model: CodeEncoder, subwords: Subwords, length: int, row_counts: Sequence[int] = ()) -> None:
        self.model, self.subwords, self.length = model, subwords, length
        tokens = 2048 if jax.default_backend() == "cpu" else 32_768
        self.row_counts = row_counts or (1, max(2, tokens // length))

    @classmethod
    def of(cls, exported: export.Export, trained: bool = True) -> "Encoder":
        config = exported.config
        if config.system != "contrastive":
            raise InputError(f"{exported.folder}: not a code encoder, but a model of the system {config.system!r}")
        config.model.attention, config.dtype = "auto", "auto"  # this machine's, whatever it was trained on
        subwords = Subwords.load(exported.folder)

        def build() -> CodeEncoder:
            return CodeEncoder(config, subwords, nnx.Rngs(config.seed))

        return cls(
            exported.restore(nnx.eval_shape(build)) if trained else jax.jit(build)(), subwords, config.row_length
        )

    def embed(self, codes: Sequence[str], language: str) -> np.ndarray:
        table = languages.named(language)
        return self.embed_ids([self.subwords.encode(code, table) for code in codes])

    def embed_ids(self, sequences: Sequence[np.ndarray]) -> np.ndarray:
        """A sequence longer than a row is read in even parts, and gets the mean of their vectors."""
        parts = [
            (owner, part)
            for owner, ids in enumerate(sequences)
            for part in (np.array_split(ids, math.ceil(len(ids) / self.length)) if len(ids) else [np.array([UNKNOWN])])
        ]
        vectors = np.zeros((len(sequences), self.model.out_width), np.float32)
        # Looking one batch ahead keeps the device busy while the host packs.
        for (owners, batch), _ in itertools.pairwise(itertools.chain(self._batches(parts), [None])):  # type: ignore[misc]
            np.add.at(vectors, owners, np.asarray(batch)[: len(owners)])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _batches(self, parts: list[tuple[int, np.ndarray]]) -> Iterator[tuple[list[int], jax.Array]]:
        todo = collections.deque(sorted(parts, key=lambda part: len(part[1])))
        left = sum(len(ids) for _, ids in parts)
        while todo:
            rows = next((count for count in self.row_counts if count * self.length >= left), self.row_counts[-1])
            packer, owners = packing.Packer(rows, self.length), list[int]()
            slots = np.zeros(rows * packing.slots(self.length), np.int32)
            for end, take in ((-1, todo.pop), (0, todo.popleft)):  # the longest, and then the shortest in the gaps
                while todo and packer.fits(len(todo[end][1])):
                    owner, ids = take()
                    slots[len(owners)] = packer.add(ids)
                    owners.append(owner)
                    left -= len(ids)
            yield owners, _run(self.model, packer.rows, slots)


def load(model: str | os.PathLike[str] | None = None) -> Encoder:
    """The encoder of an export or a run; by default the shipped one."""
    return export.opened(Encoder.of, model, "code")
