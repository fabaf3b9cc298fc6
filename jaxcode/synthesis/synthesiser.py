"""A trained network at work: it writes programs for examples, scores given ones, or induces outputs."""

import functools
import itertools
import math
import os
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from rapidfuzz.distance import Levenshtein

from jaxcode.errors import InputError
from jaxcode.nn import beam
from jaxcode.synthesis import characters, models
from jaxcode.synthesis.characters import Examples
from jaxcode.synthesis.language import LANGUAGES, Example, Program, Row
from jaxcode.synthesis.language.tokens import ASSET, Vocabulary
from jaxcode.synthesis.models.common import Network
from jaxcode.synthesis.referees import ProgramReferee, TextReferee, Turn
from jaxcode.training import export

# Everything is padded to a few sizes, so that little is compiled. A longer text is read up to the largest.
_WIDTHS, _SLOTS, _SCORED = (64, 256), 4, 8


@functools.partial(jax.jit, static_argnums=(2, 3))
def _begin(network: Network, examples: Examples, width: int, length: int) -> tuple[Any, Any]:
    memory = network.encode(examples)
    return memory, network.start(memory, width, length)


def _step(context: tuple[Network, Any], cache: Any, place: jax.Array, turn: Turn) -> tuple[jax.Array, Any]:
    network, memory = context
    logits, cache = network.step(memory, cache, place, jnp.asarray(turn.previous), jnp.asarray(turn.cursors))
    return jnp.where(turn.allowed, jax.nn.log_softmax(logits), -jnp.inf), cache


@jax.jit
def _likelihoods(network: Network, examples: Examples, targets_BxT: Any, cursors_BxExT: Any) -> jax.Array:
    examples = jax.tree.map(lambda x: x.repeat(len(targets_BxT), 0), examples)
    log_probabilities = jax.nn.log_softmax(network(examples, targets_BxT[:, None], cursors_BxExT)[:, 0])
    return jnp.take_along_axis(log_probabilities, targets_BxT[..., None], -1)[..., 0]


def _arrays(tasks: Sequence[Sequence[Example]], queries: Sequence[Row]) -> Examples:
    slots = _SLOTS * math.ceil(max(map(len, tasks)) / _SLOTS)
    sides = [[[characters.encode(row) for row, _ in task] for task in tasks]]
    sides.append([[characters.encode([output]) for _, output in task] for task in tasks])
    sides.append([[characters.encode(query)] * slots for query in queries or [()] * len(tasks)])
    longest = max(len(text) for side in sides for task in side for text in task)
    width = next((width for width in _WIDTHS if longest <= width), _WIDTHS[-1])
    arrays = (
        np.stack([characters.stacked(task + [b""] * (slots - len(task)), width) for task in side]) for side in sides
    )
    return Examples(*arrays, np.arange(slots) < np.array([len(task) for task in tasks])[:, None, None])  # type: ignore[call-arg]


def distance(program: Program, examples: Sequence[Example]) -> int:
    return sum(Levenshtein.distance(program(row) or "", output) for row, output in examples)


class Synthesiser:
    def __init__(self, network: Network, vocabulary: Vocabulary, config: Any) -> None:
        self.network, self.vocabulary, self.config = network, vocabulary, config
        self.induces = config.model.variant == "induction"

    @classmethod
    def of(cls, exported: export.Export, dtype: str = "auto") -> "Synthesiser":
        config = exported.config
        if config.system != "synthesis":
            raise InputError(f"{exported.folder}: writes no string programs; it is a model of {config.system!r}")
        config.dtype, config.remat = dtype, False
        vocabulary = Vocabulary(LANGUAGES[config.data.language], exported.asset(ASSET))
        abstract = nnx.eval_shape(lambda: models.build(config, vocabulary, nnx.Rngs(0)))
        return cls(exported.restore(abstract), vocabulary, config)

    def _batches[T](self, items: Sequence[T], width: int) -> Iterator[tuple[Sequence[T], int]]:
        """Each of one size, and how many of its items are real."""
        size = 1 if len(items) == 1 else max(1, (64 if jax.default_backend() == "cpu" else 4096) // max(width, 8))
        return ((own + own[:1] * (size - len(own)), len(own)) for own in itertools.batched(items, size))

    def _search(self, examples: Examples, referee: Any, starts: Sequence[Any], width: int, keep: int) -> list[Any]:
        length = self.config.data.max_output if self.induces else self.config.data.max_tokens
        memory, cache = _begin(self.network, examples, width, length)
        return beam.search(_step, (self.network, memory), cache, referee, starts, width, length, keep)

    def propose(
        self, tasks: Sequence[Sequence[Example]], width: int, prune: bool, keep: int
    ) -> list[list[beam.Scored[Program]]]:
        """The likeliest programs for each task. With `prune` (DP-beam), all fit its examples."""
        found: list[list[beam.Scored[Program]]] = []
        for batch, count in self._batches(tasks, width):
            examples = _arrays(batch, ())
            referee = ProgramReferee(self.vocabulary, batch, examples.groups.shape[-1], prune)
            results = self._search(examples, referee, referee.starts(), width, keep)[:count]
            found += [[beam.Scored(score, each.program()) for score, each in own] for own in results]
        return found

    def synthesise(
        self, tasks: Sequence[Sequence[Example]], width: int = 32, select: str = "dp"
    ) -> list[Program | None]:
        """`select` is "dp" for DP-beam; or of a plain beam, the first that is "consistent", or the "nearest"."""
        chosen = []
        proposals = self.propose(tasks, width, select == "dp", 1 if select == "dp" else width)
        for task, own in zip(tasks, proposals, strict=True):
            programs = [program for _, program in own]
            if select == "nearest":
                programs.sort(key=functools.partial(distance, examples=task))
            else:
                programs = [each for each in programs if all(each(row) == output for row, output in task)]
            chosen.append(programs[0] if programs else None)
        return chosen

    def induce(self, questions: Sequence[tuple[Sequence[Example], Row]], width: int = 3) -> list[str | None]:
        """For each set of examples, the output of a new row."""
        found = []
        for batch, count in self._batches(questions, width):
            examples = _arrays(*zip(*batch, strict=True))
            results = self._search(examples, TextReferee(examples.groups.shape[-1]), [b""] * len(batch), width, 1)
            found += [own[0].hypothesis[:-1].decode() if own else None for own in results[:count]]
        return found

    def score(self, examples: Sequence[Example], programs: Sequence[Program]) -> list[float | None]:
        """Log-probabilities. None for a program that the network has no tokens for, or that is too long for it."""
        arrays, length = _arrays([examples], ()), self.config.data.max_tokens
        encoded = {number: ids for number, ids in enumerate(map(self.vocabulary.encode, programs)) if ids}
        scores: list[float | None] = [None] * len(programs)
        for batch in itertools.batched((number for number, ids in encoded.items() if len(ids) <= length), _SCORED):
            targets = np.zeros((_SCORED, length), np.int32)
            cursors = np.zeros((_SCORED, arrays.groups.shape[-1], length), np.int32)
            for place, number in enumerate(batch):
                targets[place, : len(encoded[number])] = encoded[number]
                for slot, (row, output) in enumerate(examples):
                    own = characters.cursors(programs[number], row, self.vocabulary)
                    cursors[place, slot, : len(own)] = np.minimum(own, len(output))
            found = np.asarray(_likelihoods(self.network, arrays, targets, cursors))
            for place, number in enumerate(batch):
                scores[number] = float(found[place, : len(encoded[number])].sum())
        return scores


def load(model: str | os.PathLike[str] | None = None) -> Synthesiser:
    """Of an export or a run; by default the shipped one."""
    return export.opened(Synthesiser.of, model, "fill")
