"""The `fixer_edits` data set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcode.edits.data import building, fixers, settings

from .edits import EditsBuilder


class FixerEdits(EditsBuilder):
    settings_type = settings.Fixed
    reads_code = for_evaluation = True

    def make(self, names: Sequence[str], skipped: Counter[str], seen: set[int]) -> Iterator[building.Made]:
        return fixers.made(names, self.settings, skipped)
