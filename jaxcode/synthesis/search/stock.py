"""The pieces that the examples' outputs could go on with, from any place in them."""

import collections
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from jaxcode.synthesis.language import Example, moments, patterns
from jaxcode.synthesis.language.changes import StripAccents
from jaxcode.synthesis.language.paper import CASES, GetAll, ToCase
from jaxcode.synthesis.language.quantities import CALCULATIONS, Calculate
from jaxcode.synthesis.language.sources import COUNTED, Column, Columns, Counted, NumberedRow, RowNumber, Without
from jaxcode.synthesis.search import quantities, slices, times
from jaxcode.synthesis.search.rewrites import Rewrites, unproven
from jaxcode.synthesis.search.ways import Budget, Found, Values, Way, applied, chained, cheapest, dearer, way

type Cursors = tuple[int, ...]

_MOST_COLUMNS, _MOST_FIELDS, _DEAREST_FIELD, _WAYS = 8, 40, 3.6, 10
_CASES = [way(ToCase, case) for case in CASES]
_DATE_PART = re.compile(r"\s*(?:[0-9]{1,4}|[^\W\d_]{3,10}\.?|[0-9]{1,2}:[0-9]{2}.{0,6}|[0-9./-]{6,10})\s*")


class Offer(NamedTuple):
    """Ways to one set of values. They are listed only if the offer turns out to matter."""

    price: float  # about that of the cheapest, if it shares what it can with other pieces
    ways: Callable[[], list[Way]]


def _offer(firsts: list[Way], seconds: list[Way]) -> Offer:
    return Offer(firsts[0].price + seconds[0].price, functools.partial(chained, firsts, seconds, _WAYS))


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else "".join(char.lower()[0] for char in text).replace("ς", "\u03c3")


class _Cut(NamedTuple):
    """A text with one end cut off, whose other end is cut only once it is seen to be of use."""

    values: Values
    folded: Values
    ways: list[Way]
    landmarks: list[str]


class Stock:
    def __init__(self, examples: Sequence[Example], budget: Budget) -> None:
        self.rows, self.outputs = [row for row, _ in examples], tuple(output for _, output in examples)
        self._budget, self._folded = budget, tuple(map(_folded, self.outputs))
        self._offers: dict[Values, list[Offer]] = {}
        self._by_start: dict[Values, list[tuple[Values, Values]]] = collections.defaultdict(list)
        self._tails: dict[Values, list[_Cut]] = collections.defaultdict(list)
        self._heads: list[_Cut] = []
        self._rewrites = Rewrites(list(map(tuple, self.rows)), self.outputs)

        cells = self._cells()
        dated, counted = self._date_columns(cells) | cells, self._calculations(cells) | cells
        for values, ways in (cells | self._combinations(cells)).items():
            fields = self._add_cell(values, ways, viewed=False)
            dated |= {
                own: each for own, each in fields.items() if sum(map(str.isdigit, own[0])) > 3 and len(own[0]) > 5
            }
        if any(self.outputs):
            self._add_dates(dated)
        has_digits = all(any(map(str.isdigit, output)) for output in self.outputs)
        self._numbers = quantities.read_numbers(counted) if has_digits else {}

    def _cells(self) -> Found:
        """Of a wide table, only the columns that look most like the outputs, or that hold a date."""
        columns = list(zip(*self.rows, strict=True))

        def likeness(number: int) -> float:
            pairs = zip(columns[number], self._folded, strict=True)
            own = sum(fuzz.partial_ratio(text[:200].lower(), out[:200]) * min(len(text), 4) / 4 for text, out in pairs)
            return own / len(self.rows) + 40 * bool(moments.read(columns[number][0][:40], "mdy"))

        numbers = range(len(columns))
        found: Found = {}
        for number in (
            numbers if len(columns) <= _MOST_COLUMNS else sorted(numbers, key=likeness, reverse=True)[:_MOST_COLUMNS]
        ):
            found.setdefault(columns[number], []).append(dearer(way(Column, number + 1), 0.2 * math.log(len(columns))))
        return found

    def _sources(self, ways: Iterator[Way]) -> Found:
        found: Found = {}
        for each in ways:
            if values := applied(each.piece, self.rows):
                found.setdefault(values, []).append(each)
        return found

    def _combinations(self, cells: Found) -> Found:
        numbers = {values: ways[0].piece[0].arguments[0] for values, ways in cells.items()}
        pairs = itertools.permutations(numbers, 2)
        held = ((a, b) for a, b in pairs if any(y and y in x != y for x, y in zip(a, b, strict=True)))
        ways = [way(Without, numbers[a], numbers[b]) for a, b in itertools.islice(held, 2)]
        for a, b in itertools.permutations(numbers, 2):
            if all(re.fullmatch("[0-9]{1,3}", text) for text in b) and not all(map(str.isdigit, a)):
                counted = self._sources(way(Counted, numbers[a], part, numbers[b]) for part in COUNTED)
                self._add_all([Way(0.0, ())], counted)
        if len(numbers) > 1 and any("" in values for values in numbers):
            between = dict.fromkeys(each for output in self.outputs for each in re.findall(r"[\W_]{1,3}", output))
            ways += [dearer(way(Columns, tuple(sorted(numbers.values())), each), 2.0) for each in list(between)[:2]]
        return {values: own for values, own in self._sources(iter(ways)).items() if values not in cells}

    def _date_columns(self, cells: Found) -> Found:
        """A date may be put together from columns that stand side by side."""
        parts = [n for n, own in enumerate(zip(*self.rows, strict=True), 1) if all(map(_DATE_PART.fullmatch, own))]
        runs = (tuple(parts[start : start + size]) for size in (2, 3) for start in range(min(8, len(parts) - size + 1)))
        return self._sources(way(Columns, run, " ") for run in runs)

    def _calculations(self, cells: Found) -> Found:
        numeric = [
            ways[0].piece[0].arguments[0]
            for values, ways in cells.items()
            if all(re.search("[0-9]", x) for x in values)
        ]
        ways = [way(RowNumber)] * isinstance(self.rows[0], NumberedRow)
        for a, b in itertools.permutations(numeric[:4], 2):
            ways += [way(Calculate, a, name, b) for name in CALCULATIONS if a < b or name not in ("plus", "times")]
        return self._sources(iter(ways))

    def _fits(self, values: Values) -> bool:
        return any(values) and all(map(str.__contains__, self._folded, map(_folded, values)))

    def _add(self, values: Values, offer: Offer) -> None:
        if values not in self._offers:
            folded = tuple(map(_folded, values))
            self._by_start[tuple([text[0] for text in folded]) if all(folded) else ()].append((values, folded))
        self._offers.setdefault(values, []).append(offer)

    def _add_all(self, ways: list[Way], found: Found) -> None:
        for values, own in found.items():
            if self._fits(values):
                self._add(values, _offer(ways, own))

    def _work(self, values: Values, times: float) -> bool:
        size = sum(map(len, values))  # only the first few matches of a pattern are looked into
        return self._budget.spend(times * (min(size, 300) + size / 4 + 12 * len(values) + 25))

    def _add_cell(self, texts: Values, ways: list[Way], viewed: bool) -> Found:
        """Gives its fields. A view is a rewritten cell that is cut up as the cell itself is."""
        fields: Found = {texts: ways}
        self._add_all(ways, {texts: [Way(0.0, ())]})
        if not any(texts) or not self._work(texts, 14):
            return fields
        landmarks = slices.literals(texts)
        found = slices.slices(texts, landmarks, depth=12)
        for side in found:
            self._add_all(ways, side)
        for cuts, is_tail in ((found.tails, True), (found.heads, False)):
            for values, own in cuts.items():
                if values != texts and all(values):
                    cut = _Cut(values, tuple(map(_folded, values)), chained(ways, own, _WAYS), landmarks)
                    (self._tails[tuple([text[0] for text in cut.folded])] if is_tail else self._heads).append(cut)
        cheap = sorted((item for own in found for item in own.items()), key=lambda item: item[1][0].price)
        for values, own in cheap[:_MOST_FIELDS]:
            if own[0].price <= _DEAREST_FIELD and values != texts:
                fields[values] = cheapest(fields.get(values, []) + chained(ways, own, _WAYS), _WAYS)
        if not viewed:
            for values, own in fields.items():
                self._add_rewritten(values, own, whole=values == texts)
            views = [way(StripAccents), way(ToCase, "upper")] * (not "".join(texts).isascii())
            views += [way(GetAll, patterns.NUMBER)] * (sum(map(str.isdigit, self.outputs[0])) > 3)
            for view in views:
                if (seen := applied(view.piece, texts)) and tuple(map(_folded, seen)) != tuple(map(_folded, texts)):
                    self._add_cell(seen, chained(ways, [view], 2), viewed=not isinstance(view.piece[0], StripAccents))
        return fields

    def _add_rewritten(self, texts: Values, ways: list[Way], whole: bool) -> None:
        # The longest example refuses most changes soonest.
        probe = max(range(len(texts)), key=lambda number: len(texts[number]))
        count = 0
        for count, change in enumerate(self._rewrites.of(texts, whole) if self._budget.left > 0 else ()):  # noqa: B007
            value: str | None = texts[probe]
            for operation in change.piece:
                value = value and operation(value)
            if value is not None and _folded(value) in self._folded[probe]:
                if (values := applied(change.piece, texts)) and values != texts and self._fits(values):
                    self._add(values, _offer(ways, [dearer(change, unproven(change, texts))]))
        self._budget.spend(count * (2 + len(texts[probe]) / 15))

    def _add_dates(self, fields: Found) -> None:
        texts = tuple(map(" ".join, self.rows))
        for read, ways in times.read_moments({k: v for k, v in fields.items() if len(max(k, key=len)) < 2000}).items():
            if self._budget.spend(300 if read[0].endswith("?") else 8000):
                for values, own in times.parts(read, ways, self.outputs, texts):
                    last = own[0].piece[-1].price()
                    self._add(values, Offer(last + 0.5 * (own[0].price - last), own.copy))

    def _cut_further(self, rests: Values) -> None:
        for cut in self._tails.pop(tuple([rest[:1] for rest in rests]), ()):
            if self._work(cut.values, 6):
                found = slices.slices(cut.values, cut.landmarks, depth=2, sides="heads")
                self._add_all(cut.ways, found.heads)
                self._add_all(cut.ways, found.inner)

        def closes(text: str, rest: str) -> bool:
            """Whether the rest starts with some end of the text."""
            at = -1
            while rest and (at := rest.find(text[-1], at + 1, len(text))) >= 0:
                if text.endswith(rest[: at + 1]):
                    return True
            return False

        waiting, self._heads = self._heads, []
        for cut in waiting:
            if not all(map(closes, cut.folded, rests)):
                self._heads.append(cut)
            elif self._work(cut.values, 6):
                self._add_all(cut.ways, slices.slices(cut.values, cut.landmarks, depth=2, sides="tails").tails)

    def _goes_on(self, values: Values | None, cursors: Cursors) -> bool:
        return values is not None and all(map(str.startswith, self.outputs, values, cursors))

    def _counted(self, cursors: Cursors) -> Iterator[tuple[Values, Offer]]:
        if any(
            re.fullmatch("[0-9]{2}", output[max(0, at - 1) : at + 1])
            for output, at in zip(self.outputs, cursors, strict=True)
        ):
            return
        targets = (each for each in quantities.written(self.outputs, cursors) if any(each.numbers) or not cursors[0])
        for target, (read, ways) in itertools.product(targets, self._numbers.items()):
            found: Found = {}
            for steps in quantities.explain(read, target) if self._budget.spend(160) else ():
                self._budget.spend(15)
                if self._goes_on(applied(steps.piece, read[:1]), cursors):
                    if (values := applied(steps.piece, read)) and self._goes_on(values, cursors):
                        found.setdefault(values, []).append(steps)
            for values, own in found.items():
                # A number that stands in the row as it does in the output was more likely copied than dressed anew.
                copied = all(value in "\t".join(row) for value, row in zip(values, self.rows, strict=True))
                own = [dearer(each, copied * (1.5 if each.piece else 0.8)) for each in own]
                price, make = _offer(ways, cheapest(own, 2 * _WAYS))
                yield values, Offer(price - 0.3 * min(price, 5) * bool(cursors[0]), make)

    def offers(self, cursors: Cursors) -> Iterator[tuple[Values, Offer]]:
        rests = tuple([output[at:] for output, at in zip(self._folded, cursors, strict=True)])
        self._cut_further(rests)
        candidates = self._by_start.get(tuple([rest[:1] for rest in rests]), []) + self._by_start.get((), [])
        self._budget.spend(60 + 3 * len(candidates) + len(self._heads))
        for values, folded in candidates:
            if not all(map(str.startswith, rests, folded)):
                continue
            offers = self._offers[values]
            best = min(offer.price for offer in offers)

            def ways(offers: list[Offer] = offers) -> list[Way]:
                return [each for offer in offers for each in offer.ways()]

            if self._goes_on(values, cursors):
                yield values, Offer(best, ways)
                continue
            for case in _CASES:
                if not self._budget.spend(size := sum(map(len, values)) / 4) and size > 500:
                    break
                if (cased := applied(case.piece, values)) and self._goes_on(cased, cursors):
                    yield cased, Offer(best + case.price, lambda ways=ways, case=case: [x.then(case) for x in ways()])  # type: ignore[misc]
        if self._numbers:
            yield from self._counted(cursors)
