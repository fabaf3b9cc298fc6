"""The `text_edits` data set."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcode.edits.data import building, settings

from .edits import EditsBuilder


class TextEdits(EditsBuilder):
    settings_type = settings.Mined

    def make(self, names: Sequence[str], skipped: Counter[str], seen: set[int]) -> Iterator[building.Made]:
        return building.mined(names, ["text"], self.settings, skipped, seen, self.workers)
