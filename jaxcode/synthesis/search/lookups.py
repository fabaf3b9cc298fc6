"""Tables of constants. Any examples make one, so it is believed only if its keys come up again, or its values do."""

import itertools
import re
from collections.abc import Iterator, Sequence

from jaxcode.synthesis.language import Example, Row, patterns, run
from jaxcode.synthesis.language.changes import Lookup
from jaxcode.synthesis.language.paper import GetToken
from jaxcode.synthesis.language.sources import Column
from jaxcode.synthesis.search.ways import Way, way

_KEYS = [Way(0.0, ()), *(way(GetToken, kind, index) for kind in (patterns.NAME, patterns.NUMBER) for index in (1, -1))]
_FEW = 12
_WORD = re.compile(r"[^\W_]{2,}")


def _copies_another(example: Example, column: int) -> bool:
    row, output = example
    own = output.casefold()
    others = (cell.casefold() for number, cell in enumerate(row, 1) if number != column)
    return any(word in own or (len(own) > 2 and own in word) for cell in others for word in _WORD.findall(cell[:500]))


def lookups(examples: Sequence[Example], rows: Sequence[Row], repeats: bool) -> Iterator[Way]:
    """`repeats` says that some example was given twice."""
    shown, outputs = zip(*examples, strict=True)
    for column, part in itertools.product(range(1, len(shown[0]) + 1), _KEYS) if len(set(outputs)) > 1 else ():
        key, is_part = way(Column, column).then(part), bool(part.piece)
        keys: list = [run(key.piece, row) for row in shown]
        table = dict(zip(keys, outputs, strict=True))
        if None in table or any(table[own] != output for own, output in zip(keys, outputs, strict=True)):
            continue
        lookup = key.then(way(Lookup, tuple(table.items())))
        known = sum(run(lookup.piece, row) is not None for row in rows) / max(1, len(rows))
        confirmed = len(table) < len(keys) - is_part
        if is_part:
            likely = known >= 0.5 and len(rows) > 3
        else:
            likely = known > 0 or repeats or len(set(outputs)) < len(table) <= _FEW
        # Any column of a few categories tells a few examples apart, though their outputs plainly come from elsewhere.
        if confirmed or (likely and not all(_copies_another(each, column) for each in examples)):
            entries = sum(3.0 + 0.3 * min(len(text), 20) for text in table.values())
            doubts = 12.0 * (1 - known) * bool(rows) + 4.0 * (is_part + (len(shown[0]) > 1 and not confirmed))
            yield Way(key.price + 3 + entries + doubts, lookup.piece)
