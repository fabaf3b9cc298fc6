"""Training batches, from a mixture of data sets. Each is a function of the seed and its number alone."""

import functools
import math
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from ml_collections import ConfigDict

from jaxcode.edits import layouts
from jaxcode.edits.data import records
from jaxcode.edits.data.records import Family, Record
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.rows import Laid, Packer, Rows, Vocabulary
from jaxcode.errors import InputError
from jaxcode.training import config as configs

# Where a target's Δ comes from: a sibling, the target's own edit, an edit that has no place in it, or nowhere.
KINDS = ("transfer", "own", "left_alone", "without_delta")
_OFFERED = 1.06  # of the room, so that the rows fill
_SAMPLED_RECORDS = 40


class Batch(NamedTuple):
    seeds: Rows
    kin: Any  # BxS, of the seeds; 0 where there is none
    targets: Rows
    sources: Any  # BxS, of the targets: the slot of the seed, or -1
    kinds: Any  # BxS: a place in `KINDS`, or -1


class Lesson(NamedTuple):
    """A family, laid out. Each target names the seed that it takes its Δ from."""

    kin: int
    seeds: list[Laid]
    targets: list[tuple[Laid, int, int]]  # with the seed's number, and the kind


class Batches(Sequence[Batch]):
    def __init__(
        self, mixture: Sequence[tuple[Sequence[Record], float]], config: ConfigDict, vocabulary: Vocabulary
    ) -> None:
        self.sources, self.config, self.vocabulary = [source for source, _ in mixture], config, vocabulary
        # A config is slow to read.
        self._seed, self._writer = layouts.ENCODERS[config.model.encoder], layouts.EDITORS[config.model.editor]
        self._room = (
            (config.rows.seed_items, config.rows.seed_steps),
            (config.rows.target_items, config.rows.target_steps),
        )
        self._context, self._transfer = config.model.context, config.objective.transfer
        self._rows = configs.part_rows(config)
        self._without = config.objective.without_delta
        self._order = functools.lru_cache(2 * len(mixture))(
            lambda source, epoch: np.random.default_rng([config.seed, source, epoch]).permutation(
                len(self.sources[source])
            )
        )
        total, self._rates = sum(share for _, share in mixture), []
        for source, share in mixture:
            sample = [source[number] for number in range(min(len(source), _SAMPLED_RECORDS))]
            lessons = list(self._lessons(sample, random.Random(0)))
            if not lessons:
                raise InputError("no edit of a data set fits in a row: raise the config's `rows`")
            self._like = lessons[0].seeds[0], lessons[0].targets[0][0]
            fullest = (sum(map(self._load, lessons)) / np.ravel(self._room)).max() / len(sample)
            self._rates.append(_OFFERED * self._rows * share / total / fullest)  # records a batch

    def __len__(self) -> int:
        return 1 << 48

    @staticmethod
    def _load(lesson: Lesson) -> np.ndarray:
        sides = (lesson.seeds, [laid for laid, *_ in lesson.targets])
        return np.array([sum(len(laid[lane]) for laid in side) for side in sides for lane in (0, 1)])

    def _fits(self, laid: Laid, side: int) -> bool:
        return len(laid.items) <= self._room[side][0] and len(laid.steps) <= self._room[side][1]

    def _lessons(self, stored: Sequence[Record], rng: random.Random) -> Iterator[Lesson]:
        families = (family for record in stored for family in records.families_of(record))
        return (lesson for family in families if (lesson := self._lesson(family, rng)).targets)

    def _lesson(self, family: Family, rng: random.Random) -> Lesson:
        laid = ((example, self._seed(example)) for example in family[1] if example.changes)
        seeds: dict[Example, Laid] = {example: seed for example, seed in laid if self._fits(seed, 0)}
        givers, targets = list(seeds), []
        rng.shuffle(givers)
        for example in family[1] if self._transfer and givers else givers:
            own = givers.index(example) if example in seeds else rng.randrange(len(givers))
            number = (own + self._transfer) % len(givers)
            kind = "left_alone" if not example.changes else "own" if givers[number] is example else "transfer"
            target = self._writer(example, self._context).lay()
            if example.changes and rng.random() < self._without:
                targets.append((Laid(target.items, target.steps), -1, KINDS.index("without_delta")))
            else:
                targets.append((target._replace(words=seeds[givers[number]].words), number, KINDS.index(kind)))
        return Lesson(
            family[0], [seeds[giver] for giver in givers], [each for each in targets if self._fits(each[0], 1)]
        )

    def records_of(self, number: int) -> Iterator[tuple[int, int]]:
        """The data set and the place of each record of a batch."""
        for source, rate in enumerate(self._rates):
            first = math.floor(number * rate)
            # The largest share is rounded up, so that no batch is empty.
            last = max(math.floor((number + 1) * rate), first + (rate == max(self._rates)))
            for epoch, place in (divmod(place, len(self.sources[source])) for place in range(first, last)):
                yield source, int(self._order(source, epoch)[place])

    def __getitem__(self, number: Any) -> Any:
        rng = random.Random(f"{self.config.seed} {number}")
        lessons = list(self._lessons([self.sources[source][place] for source, place in self.records_of(number)], rng))
        rng.shuffle(lessons)
        return self.pack(lessons, self._rows)

    def pack(self, lessons: Sequence[Lesson], count: int) -> Batch:
        """Takes lessons while they fit in sum, so that packing doesn't choose against long edits."""
        room, taken = np.ravel(self._room) * count, []
        for lesson in lessons:
            if (room >= (load := self._load(lesson))).all():
                room -= load
                taken.append(lesson)
        seeds, targets = (Packer(count, *room, like) for room, like in zip(self._room, self._like, strict=True))
        slots = iter(seeds.add_all(seed for lesson in taken for seed in lesson.seeds))
        kin, chosen = np.zeros(count * seeds.slots + 1, np.int32), []
        for lesson in taken:
            own = [next(slots) for _ in lesson.seeds]
            kin[own] = lesson.kin
            chosen += [
                (laid, own[n] if n >= 0 else -1, kind) for laid, n, kind in lesson.targets if n < 0 or own[n] >= 0
            ]
        table = np.full((2, count * targets.slots + 1), -1, np.int32)  # the last place takes what found no room
        table[:, targets.add_all(laid for laid, *_ in chosen)] = (
            np.array([each[1:] for each in chosen]).reshape(-1, 2).T
        )
        sources, kinds = table[:, :-1].reshape(2, count, -1)
        return Batch(
            seeds.finish(self.vocabulary), kin[:-1].reshape(count, -1), targets.finish(self.vocabulary), sources, kinds
        )
