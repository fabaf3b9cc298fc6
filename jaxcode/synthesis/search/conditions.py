"""Tests that part the examples in two."""

import itertools
from collections.abc import Iterator, Sequence
from decimal import Decimal

from jaxcode.synthesis.language import Row, patterns, run
from jaxcode.synthesis.language.guards import IfEnds, IfHas, IfIs, IfLength, IfStarts
from jaxcode.synthesis.language.numbers import IfAtLeast, ReadNumber, plain
from jaxcode.synthesis.language.sources import Column
from jaxcode.synthesis.search import slices
from jaxcode.synthesis.search.ways import Values, Way, applied, cheapest, dearer, way

_MOST_COLUMNS, _KEPT = 12, 8


def _roundest(below: Decimal, least: Decimal) -> str:
    """The number with fewest digits that is above one and at most the other."""
    for power in range(15, -9, -1):
        for step in (Decimal(10) ** power, Decimal(10) ** power / 2):
            if (candidate := (least / step).to_integral_value("ROUND_FLOOR") * step) > below:
                return plain(candidate)
    return plain(least)


def _tests(texts: Values) -> Iterator[Way]:
    words = [set(patterns.tokens(patterns.WORD, text[:300])) for text in texts]
    shared = sorted({word for a, b in itertools.combinations(words, 2) for word in a & b if len(word) > 1})[:12]
    for pattern in slices.with_kinds(slices.symbols(texts)[:16] + shared):
        counts = {len(patterns.tokens(pattern, text)) for text in texts}
        yield from (way(IfHas, pattern, count + 1) for count in sorted(counts)[:-1])
        yield from (way(IfStarts, pattern), way(IfEnds, pattern))
    for end, kind in ((slice(1), IfStarts), (slice(-1, None), IfEnds)):
        chars = [text.strip()[end] for text in texts]
        yield from (
            dearer(way(kind, char), 1.5) for char in dict.fromkeys(chars) if char.isalnum() and chars.count(char) > 1
        )
    # That a cell is just this text says nothing of other rows, unless the text comes up again.
    yield from (
        dearer(way(IfIs, text.strip()), 3.0 * (texts.count(text) == 1 and len(text.strip()) > 4)) for text in texts
    )
    yield from (way(IfLength, length) for length in sorted(set(map(len, texts)))[1:])
    reader = way(ReadNumber, "1,234.5", 1)
    numbers = sorted(set(map(Decimal, applied(reader.piece, texts) or ())))
    yield from (reader.then(way(IfAtLeast, _roundest(*pair))) for pair in itertools.pairwise(numbers))


def partitions(rows: Sequence[Row]) -> dict[frozenset[int], list[Way]]:
    """For each set of the rows that some tests hold for, the cheapest of those."""
    found: dict[frozenset[int], dict[Way, None]] = {}
    for number, texts in enumerate(list(zip(*rows, strict=True))[:_MOST_COLUMNS], 1):
        for test in _tests(texts):
            guard = way(Column, number).then(test)
            holding = frozenset(place for place, row in enumerate(rows) if run(guard.piece, row) is not None)
            if 0 < len(holding) < len(rows):
                found.setdefault(holding, {})[guard] = None
    return {holding: cheapest(guards, _KEPT) for holding, guards in found.items()}
