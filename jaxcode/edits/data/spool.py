"""Records kept on disk while a data set is built, until it is known which projects are held out."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from jaxcode import progress
from jaxcode.edits.data.building import Made
from jaxcode.edits.data.records import Record
from jaxcode.training import splitting


class Spool:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._jobs: list[tuple[str, bool, list[int], Counter[str]]] = []
        self._changes: Counter[int] = Counter()

    def add(self, batches: Iterable[Made], for_test: bool) -> None:
        with self.path.open("ab") as file, progress.bar(None, "Reading", "edits") as bar:
            for made in batches:
                offsets = []
                for record in made.records:
                    offsets.append(file.tell())
                    pickle.dump(record, file)
                self._jobs += [(made.project, for_test, offsets, made.counts)] * bool(offsets)
                self._changes += made.changes
                bar.update(made.changes.total())

    def split(self, seed: int) -> tuple[dict[str, list[int]], dict[str, Any]]:
        """The records of each split, shuffled, and facts about them. Fewer than three projects are split by parts."""
        tested = {project for project, for_test, *_ in self._jobs if for_test}
        whole = len({project for project, *_ in self._jobs}) > 2 or bool(tested)
        keys = [project if whole else str(number) for number, (project, *_) in enumerate(self._jobs)]
        sizes: Counter[str] = Counter()
        for key, (project, _, offsets, _) in zip(keys, self._jobs, strict=True):
            sizes[key] += 12 * len(offsets) * (project not in tested)
        homes = splitting.assign(+sizes, seed)
        splits: dict[str, list[int]] = defaultdict(list)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        projects: dict[str, set[str]] = defaultdict(set)
        for key, (project, _, offsets, own) in zip(keys, self._jobs, strict=True):
            home = "test" if project in tested else homes.get(key, "train")
            splits[home] += offsets
            counts[home] += own
            projects[home].add(project)
        facts = {
            "split_by": "project" if whole else "position",
            "edits": {name: dict(sorted(counts[name].items())) for name in sorted(splits)},
            "projects": {name: sorted(projects[name]) for name in sorted(splits)},
            "edits_by_changed_tokens": [self._changes[size] for size in range(21)],
        }
        return {name: splitting.shuffled(splits[name], seed) for name in sorted(splits)}, facts

    def read(self, offsets: Sequence[int]) -> Iterator[tuple[int, Record]]:
        with self.path.open("rb") as file:
            for key, offset in enumerate(offsets):
                file.seek(offset)
                yield key, pickle.load(file)
