"""The parts of the dates and times that the examples hold, also rounded or moved."""

import functools
import itertools
import re
from collections.abc import Iterator

from jaxcode.synthesis.language import moments
from jaxcode.synthesis.language.dates import FIELD, NAMED, READING, DatePart, Later, ReadDate, RoundTime, moment_of
from jaxcode.synthesis.search.ways import Found, Values, Way, applied, chained, cheapest, dearer, way

_STEPS = (5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 720)
_OF_TIME = ("H", "HH", "h", "hh", "mm", "ss", "A", "a", "a.")
_WORD = re.compile(r"[^\W\d_]{3,}")


@functools.cache
def _roundings() -> list[Way]:
    """With the ends of the ranges that they start."""
    found = [way(RoundTime, step, mode, 0) for step in _STEPS for mode in ("nearest", "up")]
    for step in _STEPS:
        for offset in range(0, step if 30 <= step <= 240 else 1, 15 if step <= 60 else 30):
            start = way(RoundTime, step, "down", offset)
            found += [start, *(start.then(way(Later, minutes)) for minutes in (step, step - 1))]
    return found


def _languages(outputs: Values, texts: Values) -> list[str]:
    """Those whose names of months or days every output may have."""
    english = {name.lower() for named in NAMED.values() for name in moments.names(*named, "en")}
    words = [{word.lower() for word in _WORD.findall(output)} for output in outputs]
    if not all(words) or all(
        word in english or word in text.lower() for own, text in zip(words, texts, strict=True) for word in own
    ):
        return []

    def names(language: str) -> set[str]:
        return {name.lower() for named in NAMED.values() for name in moments.names(*named, language)}

    return [language for language in moments.LANGUAGES[1:] if all(own & names(language) for own in words)]


def _shifts(read: Values, outputs: Values) -> Iterator[Way]:
    """Where every output is itself a moment, the same time after its input."""
    for order in ("mdy", "dmy"):
        gaps = set()
        for before, after in zip(
            map(moment_of, read), (moments.read(output, order) for output in outputs), strict=True
        ):
            if before and after and (start := before.when()) and (end := after.when()):
                gaps.add(
                    (end - start).total_seconds() // 60
                    if after.second is not None
                    else (end.date() - start.date()).days * 1440
                )
            elif before and after and before.second is not None and after.second is not None:
                gaps.add(((after.second - before.second) // 60 + 720) % 1440 - 720)
            else:
                gaps.add(0)
        if len(gaps) == 1 and (gap := int(gaps.pop())) and gap % 15 == 0 and abs(gap) < 1440 * 4000:
            yield dearer(way(Later, gap), 4.0 * (len(read) == 1))


def read_moments(fields: Found) -> Found:
    found: Found = {}
    for (values, ways), reading in itertools.product(fields.items(), READING.values):
        if read := applied(way(ReadDate, reading).piece, values):
            found.setdefault(read, []).extend(chained(ways, [way(ReadDate, reading)], 2))
    # Columns are put together only for a moment that none of them holds alone.
    found = {read: [x for x in ways if len(x.piece[0].columns()) == 1] or ways for read, ways in found.items()}
    return {
        read: cheapest(ways, 4)
        for read, ways in sorted(found.items(), key=lambda item: cheapest(item[1], 1)[0].price)[:8]
    }


def parts(read: Values, ways: list[Way], outputs: Values, texts: Values) -> Iterator[tuple[Values, list[Way]]]:
    """Those that the outputs hold, in any letter case."""
    folded = [output.lower() for output in outputs]

    def written(moved: Values, stems: list[Way], fields: list[Way]) -> Iterator[tuple[Values, list[Way]]]:
        for field in fields:
            if (field.piece[0](moved[0]) or "\0").lower() in folded[0] and (values := applied(field.piece, moved)):
                if all(value.lower() in output for value, output in zip(values, folded, strict=True)):
                    unwritten = 2.5 * (field.piece[0].arguments[0] in ("ss", "s") and set(values) <= {"00", "0"})
                    yield values, [dearer(stem.then(field), unwritten) for stem in stems]

    every = [way(DatePart, field, "en") for field in FIELD.values]
    foreign = [way(DatePart, field, language) for language in _languages(outputs, texts) for field in NAMED]
    yield from written(read, ways, every + foreign)
    for shift in _shifts(read, outputs):
        if moved := applied(shift.piece, read):
            yield from written(moved, chained(ways, [shift], 2), every)
    if read[0].endswith("?"):
        return
    of_time = [way(DatePart, field, "en") for field in _OF_TIME]
    for rounding in _roundings():
        first = applied(rounding.piece, read[:1])
        if not first or not any((hour.piece[0](first[0]) or "\0") in folded[0] for hour in of_time[0:3:2]):
            continue
        if (moved := applied(rounding.piece, read)) and moved != read:
            is_plain = len(rounding.piece) == 1 and rounding.piece[0].arguments[-1] == 0
            if next(written(moved, ways[:1], of_time[0:3:2]), None):
                yield from written(moved, [stem.then(rounding) for stem in ways[:2]], every if is_plain else of_time)
