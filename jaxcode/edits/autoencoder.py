"""A trained network at work: Δ of edits, and Δ applied to other code."""

import functools
import itertools
import json
import os
import types
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from ml_collections import ConfigDict

from jaxcode.edits import layouts, rows, scripts
from jaxcode.edits.layouts import paper, spans
from jaxcode.edits.layouts.example import Draft, Example, Writer
from jaxcode.edits.models import Network
from jaxcode.edits.rows import ASSET, Laid, Packer, Rows, Vocabulary
from jaxcode.errors import InputError
from jaxcode.nn import beam
from jaxcode.training import export

# Rows are padded to a few lengths, so that little is compiled. The encoder reads a longer edit up to the last.
_LENGTHS = (32, 64, 128, 512)
MOST_ITEMS = _LENGTHS[-1]


class Delta(NamedTuple):
    """An edit, as the editor is given it."""

    vector: np.ndarray
    words: Sequence[str] = ()  # by their places, which the vector refers to
    spacing: scripts.Spacing = types.MappingProxyType({})


_encode = jax.jit(Network.encode)
_teach = jax.jit(Network.teach)


@functools.partial(jax.jit, static_argnums=(3, 4))
def _begin(network: Network, targets: Rows, deltas: Any, width: int, length: int) -> tuple[Any, Any]:
    memory = network.editor.read(targets, deltas, network.reader)
    return memory, network.editor.start(memory, width, length)


def _step(context: tuple[Any, Any], cache: Any, place: jax.Array, steps: Any) -> tuple[jax.Array, Any]:
    return context[0].step(context[1], cache, place, jnp.asarray(steps[0]), jnp.asarray(steps[1]))


class _Referee:
    def __init__(self, writers: Sequence[Writer], deltas: Sequence[Delta], vocabulary: Vocabulary, size: int) -> None:
        self.writers, self.deltas, self.vocabulary, self.size = writers, deltas, vocabulary, size
        self.words = np.stack([rows.hashed_words(delta.words) for delta in deltas])[:, None]

    def extend(self, row: int, hypothesis: Draft, token: int, score: float) -> Draft | None:
        symbols, words = self.vocabulary.tokens, self.deltas[row].words
        if token >= self.size + rows.WORDS:
            action: str | int = token - self.size - rows.WORDS
        elif 0 < token < len(symbols):
            action = symbols[token]
        elif not (action := words[token - self.size] if 0 <= token - self.size < len(words) else ""):
            return None
        return self.writers[row].extend(hypothesis, action) if score > -1e6 else None

    def is_finished(self, hypothesis: Draft) -> bool:
        return hypothesis.done

    def inputs(self, hypotheses_BxK: Sequence[Sequence[Draft]]) -> Any:
        present = [
            [writer.present(draft) for draft in own] for writer, own in zip(self.writers, hypotheses_BxK, strict=True)
        ]
        last = [
            [draft.last or blank for draft, blank in zip(*pair, strict=True)]
            for pair in zip(hypotheses_BxK, present, strict=True)
        ]
        steps = np.array([last, present], np.int32)
        self.vocabulary.spell(steps[0], self.words)
        return steps


def _length(size: int) -> int:
    return next((length for length in _LENGTHS if size <= length), MOST_ITEMS)


class Autoencoder:
    def __init__(self, network: Network, vocabulary: Vocabulary, config: ConfigDict) -> None:
        self.network, self.vocabulary, self.config = network, vocabulary, config
        self._seed, self._writer = layouts.ENCODERS[config.model.encoder], layouts.EDITORS[config.model.editor]
        self._context, self._by_spans = config.model.context, config.model.editor == "spans"
        self._items_a_batch = 4096 if jax.default_backend() == "cpu" else 65_536

    @classmethod
    def of(cls, exported: export.Export, dtype: str = "auto") -> "Autoencoder":
        config = exported.config
        if config.system != "edits":
            raise InputError(f"{exported.folder}: knows no edits; it is a model of {config.system!r}")
        config.dtype = dtype
        network = exported.restore(nnx.eval_shape(lambda: Network(config, nnx.Rngs(0))))
        return cls(network, Vocabulary(json.loads(exported.asset(ASSET))), config)

    def vectors(self, examples: Sequence[Example]) -> np.ndarray:
        """The whole Δ of each edit."""
        seeds = [self._cut(self._seed(example)) for example in examples]
        lengths = [_length(max(len(seed.items), 2 * len(seed.steps), 64)) for seed in seeds]
        found = np.zeros((len(seeds), self.config.model.delta), np.float32)
        for length in set(lengths):
            todo = sorted((n for n in range(len(seeds)) if lengths[n] == length), key=lambda n: len(seeds[n].items))
            count = self._items_a_batch // (2 * length) if length < MOST_ITEMS and len(todo) > 1 else 1
            while todo:
                packer, slots = Packer(count, length, length // 2, seeds[0]), {}
                while todo and (slot := packer.add(seeds[todo[-1]])) >= 0:
                    slots[todo.pop()] = slot
                deltas = np.asarray(_encode(self.network, packer.finish(self.vocabulary)), np.float32)
                found[list(slots)] = deltas.reshape(-1, found.shape[1])[list(slots.values())]
        return found

    def _cut(self, seed: Laid) -> Laid:
        items, steps = seed.items[:MOST_ITEMS], seed.steps[: MOST_ITEMS // 2]
        if self.config.model.encoder == "graph":
            items[:, paper.EDGES :][items[:, paper.EDGES :] >= MOST_ITEMS] = -1
        return Laid(items, steps[steps[:, rows.POINTER] < MOST_ITEMS], seed.words)

    def gists(self, vectors: np.ndarray) -> np.ndarray:
        """The part of Δ by which edits are compared, at unit length."""
        gists = vectors[:, : self.network.gist_width]
        return gists / np.linalg.norm(gists, axis=1, keepdims=True).clip(1e-12)

    def deltas(self, examples: Sequence[Example]) -> list[Delta]:
        takes_words = self._by_spans and self.config.model.encoder == "script"
        return [
            Delta(vector, spans.words(each) if takes_words else (), scripts.spacing_of(each.new, each.origins))
            for vector, each in zip(self.vectors(examples), examples, strict=True)
        ]

    def _batches(self, laid: Sequence[Laid], deltas: Sequence[Delta], share: int) -> Iterator[tuple[Any, ...]]:
        """The numbers of some targets, padded by repeating one; their rows; and their Δ. A row holds one."""
        sizes = [_length(max(len(each.items), len(each.steps))) for each in laid]
        fitting = (n for n, each in enumerate(laid) if max(len(each.items), len(each.steps)) <= MOST_ITEMS)
        for length, own in itertools.groupby(sorted(fitting, key=sizes.__getitem__), sizes.__getitem__):
            count = max(1, self._items_a_batch // (share * length)) if len(laid) > 1 else 1
            for numbers in itertools.batched(own, count):
                numbers += numbers[:1] * (count - len(numbers))
                packer = Packer(count, length, length if len(laid[0].steps) else 1, laid[0], most=1)
                for n in numbers:
                    packer.add(laid[n]._replace(words=rows.hashed_words(deltas[n].words)))
                yield numbers, packer.finish(self.vocabulary), np.stack([deltas[n].vector for n in numbers])[:, None]

    def likelihoods(self, deltas: Sequence[Delta], examples: Sequence[Example]) -> np.ndarray:
        """The log-probability that each Δ makes each edit; NaN for one that is too long to read."""
        found = np.full(len(examples), np.nan)
        laid = [self._writer(example, self._context).lay() for example in examples]
        for numbers, targets, vectors in self._batches(laid, deltas, 4):
            found[list(numbers)] = np.where(targets.owners > 0, _teach(self.network, targets, vectors)[0], 0).sum(1)
        return found

    def apply(self, deltas: Sequence[Delta], targets: Sequence[Example], width: int = 2) -> list[str | None]:
        """Each target's `before`, with its Δ applied. None where it is too long, or the editor doesn't finish."""
        found: list[str | None] = [None] * len(targets)
        writers = {target: self._writer(target, self._context) for target in targets}
        read = {
            each: Laid(own.items(), np.zeros((0, len(own.present(own.start))), np.int32))
            for each, own in writers.items()
        }
        for numbers, batch, vectors in self._batches([read[target] for target in targets], deltas, 1):
            own = [writers[targets[n]] for n in numbers]
            length = batch.items.shape[1] // 2 + 8 if self._by_spans else 2 * batch.items.shape[1]
            memory, cache = _begin(self.network, batch, vectors, width, length)
            referee = _Referee(own, [deltas[n] for n in numbers], self.vocabulary, self.config.model.vocabulary)
            starts = [writer.start for writer in own]
            results = beam.search(_step, (self.network.editor, memory), cache, referee, starts, width, length, 1)
            for n, best in zip(numbers, results, strict=True):
                if best:
                    found[n] = scripts.render(list(best[0].hypothesis.script), targets[n].old, deltas[n].spacing)
        return found


def load(model: str | os.PathLike[str] | None = None) -> Autoencoder:
    """Of an export or a run; by default the shipped one."""
    return export.opened(Autoencoder.of, model, "edits")
