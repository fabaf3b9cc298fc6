"""The records of `flashfill`. Tasks are packed into rows of four examples, so that one with fewer wastes nothing."""

import functools
import itertools
import json
import operator
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxcode.synthesis import characters
from jaxcode.synthesis.data.sampler import MOST_SHOWN, Sample, Sampler, Settings
from jaxcode.synthesis.language import LANGUAGES, Example, parse
from jaxcode.synthesis.language.tokens import Vocabulary

BLOCK = 8192  # tasks that one process draws and packs at a time
ROWS_A_RECORD = 64
# Each holds a run for every example, and `lengths` their lengths. A query is an assessed input; an answer its output.
RUNS = {"inputs": np.uint8, "outputs": np.uint8, "tokens": np.uint16, "cursors": np.int8}
RUNS |= {"queries": np.uint8, "answers": np.uint8}
ARRAYS = RUNS | {"lengths": np.uint8, "owners": np.uint8}  # an owner is 1 or 2, the task's number in its row

type Record = dict[str, Any]


class _Encoded(NamedTuple):
    size: float  # the largest share that it takes of a limit
    examples: list[tuple[bytes, ...]]
    text: str


@functools.cache
def vocabulary_of(language: str) -> Vocabulary:
    return Vocabulary(LANGUAGES[language])


def _encode(sample: Sample, settings: Settings) -> _Encoded:
    vocabulary = vocabulary_of(settings.language)
    tokens = np.array(vocabulary.encode(sample.program), np.uint16).tobytes()
    query, answer = characters.encode(sample.assessed[0][0]), characters.encode(sample.assessed[0][1:])
    examples: list[tuple[bytes, ...]] = []
    size = len(tokens) / 2 / settings.max_tokens
    for row, output in sample.shown:
        own = characters.encode(row), characters.encode((output,))
        cursors = bytes(min(each, len(output)) & 255 for each in characters.cursors(sample.program, row, vocabulary))
        examples.append((*own, tokens, cursors, query, answer))
        size = max(size, len(own[0]) / settings.max_input, len(own[1]) / settings.max_output)
    return _Encoded(size, examples, json.dumps([str(sample.program), sample.shown, sample.assessed]))


def _rows(tasks: list[_Encoded]) -> list[list[_Encoded]]:
    """A row has one task, or two of about one size."""
    tasks = sorted(tasks, key=operator.itemgetter(0))
    ones, twos, threes, fours = ([task for task in tasks if len(task.examples) == count] for count in (1, 2, 3, 4))
    pairs = itertools.chain(itertools.zip_longest(ones, threes), itertools.batched(twos, 2), zip(fours))
    return [list(filter(None, pair)) for pair in pairs]


def _record(rows: Sequence[list[_Encoded]]) -> Record:
    examples, owners = [], []
    for row in rows:
        own = [(owner, example) for owner, task in enumerate(row, 1) for example in task.examples]
        own += [(0, (b"",) * len(RUNS))] * (MOST_SHOWN - len(own))
        owners += [owner for owner, _ in own]
        examples += [example for _, example in own]
    runs = dict(zip(RUNS, zip(*examples, strict=True), strict=True))
    lengths = [[len(run) // np.dtype(RUNS[name]).itemsize for run in own] for name, own in runs.items()]
    return {name: np.frombuffer(b"".join(own), RUNS[name]) for name, own in runs.items()} | {
        "lengths": np.array(lengths, np.uint8).T.ravel(),
        "owners": np.array(owners, np.uint8),
        "tasks": "\n".join(task.text for row in rows for task in row),
    }


def draw(block: tuple[str, int, int], settings: Settings) -> Iterator[Sample]:
    """From its split, its number and its count of tasks, so that any process draws the same."""
    split, number, count = block
    sampler = Sampler(settings, vocabulary_of(settings.language), f"{split} {number}")
    # Held-out tasks are thinned, so that few of them share a table.
    return itertools.islice(sampler, 0, *((count,) if split == "train" else (count * 8, 8)))


def make_block(block: tuple[str, int, int], settings: Settings) -> list[Record]:
    rows = _rows([_encode(sample, settings) for sample in draw(block, settings)])
    random.Random(f"{settings.seed} {block}").shuffle(rows)
    return [_record(own) for own in itertools.batched(rows, ROWS_A_RECORD)]


def samples_of(records: Sequence[Record]) -> Iterator[Sample]:
    for index in range(len(records)):
        for line in records[index]["tasks"].splitlines():
            program, *sides = json.loads(line)
            shown, assessed = (list[Example]((tuple(row), output) for row, output in side) for side in sides)
            yield Sample(parse(program), shown, assessed)
