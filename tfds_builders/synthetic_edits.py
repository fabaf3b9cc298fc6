"""The `synthetic_edits` data set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcode.edits.data import building, settings

from .edits import EditsBuilder


class SyntheticEdits(EditsBuilder):
    settings_type = settings.Synthetic
    reads_code = True

    def make(self, names: Sequence[str], skipped: Counter[str], seen: set[int]) -> Iterator[building.Made]:
        rules = self.settings.rules if names is self.settings.sources else min(self.settings.rules, 500)
        return building.rewritten(names, rules, self.settings, skipped, seen, self.workers)
