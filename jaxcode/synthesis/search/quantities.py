"""Numbers in the outputs, explained by numbers in the inputs: read both, and solve for the arithmetic."""

import functools
import itertools
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.numbers import (
    CURRENCIES,
    MODE,
    NOTATIONS,
    STEP,
    STYLES,
    Add,
    Currency,
    Decimals,
    Digits,
    ReadNumber,
    Round,
    Scale,
    Sign,
    Style,
    plain,
)
from jaxcode.synthesis.language.paper import GetToken
from jaxcode.synthesis.language.quantities import TOTAL, ReadScaled, Total
from jaxcode.synthesis.language.sources import Column
from jaxcode.synthesis.search.ways import Found, Values, Way, applied, chained, cheapest, dearer, way

type Numbers = tuple[Decimal, ...]

_NOTHING = Way(0.0, ())
_MOST_SOURCES = 24
# Sizes of units, by their definitions, in one unit of each family.
_UNITS = (
    "0.001 0.01 1 1000 0.0254 0.3048 0.9144 1609.344 1852",  # length
    "0.001 1 1000 0.028349523125 0.45359237 6.35029318",  # mass
    "0.001 1 0.0295735295625 0.2365882365 0.473176473 0.946352946 3.785411784 4.54609",  # volume
    "1 10000 1000000 0.09290304 4046.8564224 2589988.110336",  # area
    "1 60 3600 86400 604800",  # time
    "1 1024 1048576 1073741824",  # bytes
    "1 3.6",  # speed
    "1 4.184",  # energy
    "1 6.894757293168 100 101.325",  # pressure
    "180 3.14159265358979",  # angle
)


class Written(NamedTuple):
    """Numbers as the outputs have them."""

    numbers: Numbers
    decimals: tuple[int, ...]
    dress: Way  # what follows the rounding


@functools.cache
def _conversions() -> list[tuple[float, float, Way]]:
    """Each with its factor and its offset, for a first quick test."""
    found = {f"{10.0**power:.6g}": way(Scale, plain(Decimal(10) ** power)) for power in range(-9, 10) if power}
    for above, below in (pair for family in _UNITS for pair in itertools.permutations(family.split(), 2)):
        scale = Scale(above if below == "1" else f"{above}/{below}")
        found.setdefault(f"{float(above) / float(below):.6g}", Way(5.0, (scale,)))
    temperatures = [
        (1.8, 32.0, Way(5.0, (Scale("1.8"), Add("32")))),
        (5 / 9, -160 / 9, Way(5.0, (Add("-32"), Scale("5/9")))),
        (1.0, 273.15, Way(5.0, (Add("273.15"),))),
        (1.0, -273.15, Way(5.0, (Add("-273.15"),))),
    ]
    return [(float(factor), 0.0, own) for factor, own in found.items()] + temperatures


def read_numbers(cells: Found) -> Found:
    found: Found = {}
    worked: Found = {}
    for values, ways in cells.items():
        # Beside a currency sign, digits are an amount: it may have a minus that no example shows.
        bonus = -1.7 * all(any(char in CURRENCIES for char in text) for text in values)
        count = min(len(patterns.tokens(patterns.NUMBER, text)) for text in values)
        for index in (sign * place for place in range(1, min(count, 7) + 1) for sign in (1, -1)):
            readers = [dearer(way(ReadNumber, notation, index), bonus) for notation in NOTATIONS]
            readers.append(
                way(GetToken, patterns.NUMBER, index).then(
                    readers[0]._replace(piece=way(ReadNumber, "1,234.5", 1).piece)
                )
            )
            for reader in readers:
                if read := applied(reader.piece, values):
                    found.setdefault(read, []).extend(chained(ways, [reader], 2))
        if isinstance(ways[0].piece[0], Column) and count:
            for reader in (way(ReadScaled), *(way(Total, name) for name in TOTAL.values)):
                if (read := applied(reader.piece, values)) and read not in found:
                    worked.setdefault(read, []).extend(chained(ways, [reader], 2))
    best = sorted(found.items(), key=lambda item: cheapest(item[1], 1)[0].price)[:_MOST_SOURCES]
    return {read: cheapest(ways, 6) for read, ways in (*best, *list(worked.items())[: _MOST_SOURCES // 2])}


@functools.cache
def _form(between: str, mark: str) -> re.Pattern[str]:
    groups = rf"[0-9]{{1,3}}(?:{re.escape(between)}[0-9]{{2}})*(?:{re.escape(between)}[0-9]{{3}})+(?![0-9])|" * bool(
        between
    )
    return re.compile(
        rf"([-+(]?)([{CURRENCIES}]?)({groups}[0-9]{{1,40}})(?:{re.escape(mark)}([0-9]{{1,40}}))?(-(?![0-9]))?"
    )


def written(outputs: Values, cursors: tuple[int, ...]) -> Iterator[Written]:
    for sample, (between, mark, *_) in {"": ("", "."), **STYLES}.items():
        matches = [_form(between, mark).match(output, at) for output, at in zip(outputs, cursors, strict=True)]
        if not all(matches):
            return
        signs, symbols, wholes, decimals, after = zip(*(match.groups("") for match in matches if match), strict=True)
        shows = not sample or any(not whole.isdigit() for whole in wholes) or (mark == "," and any(decimals))
        if len(set(symbols)) > 1 or not shows:
            continue
        digits = [re.sub(r"\D", "", whole) for whole in wholes]
        padded = [len(each) for each in digits if len(each) > 1 and each[0] == "0"]
        dress = way(Digits, padded[0]) if padded else _NOTHING
        dress = dress.then(way(Style, sample)) if sample else dress
        dress = dress.then(way(Currency, symbols[0])) if symbols[0] else dress
        sign = (
            "always"
            if "+" in signs
            else "brackets"
            if "(" in signs
            else "after"
            if any(after) and not all(after)
            else ""
        )
        dress = dress.then(way(Sign, sign)) if sign else dress
        minus = [
            "-" * (own in ("-", "(") or (sign == "after" and bool(end))) for own, end in zip(signs, after, strict=True)
        ]
        for own in dict.fromkeys((decimals, ("",) * len(decimals))):
            numbers = tuple(Decimal(f"{s}{whole}.{d}") for s, whole, d in zip(minus, digits, own, strict=True))
            yield Written(numbers, tuple(map(len, own)), dress)


def _roundings(xs: Numbers, ys: Numbers, unit: Decimal) -> Iterator[Way]:
    """To a step, and then perhaps on to the other end of a range."""
    gap = max(abs(x - y) for x, y in zip(xs, ys, strict=True))
    common = plain(math.gcd(*(int((y - ys[0]) / unit) for y in ys)) * unit)
    for step in dict.fromkeys((*STEP.values, "15", "200", "250", "5000", "10000", "100000", "1000000", common)):
        if not (size := Decimal(step)) or gap > 2 * size or any((y - ys[0]) % size for y in ys):
            continue
        for mode in MODE.values:
            rounding = dearer(
                way(Round, step, mode), 3.0 * (step == common and len(set(ys)) < 3 and step not in STEP.values)
            )
            offsets = {y - rounding.piece[0].apply(x) for x, y in zip(xs, ys, strict=True)}  # type: ignore[attr-defined]
            if len(offsets) == 1 and (not (offset := offsets.pop()) or mode in ("down", "up", "in")):
                if not offset and size != unit and gap:
                    yield rounding
                elif abs(offset) in (size, size - unit, unit) and size > unit:
                    yield rounding.then(Way(Add.base_price + (abs(offset) == unit), (Add(plain(offset)),)))


def _lines(xs: Numbers, ys: Numbers, unit: Decimal) -> Iterator[Way]:
    """Factors and offsets that only the examples suggest."""
    lone = 4.0 * (len(set(xs)) == 1)
    if len(offsets := {y - x for x, y in zip(xs, ys, strict=True)}) == 1 and (offset := offsets.pop()):
        yield dearer(way(Add, plain(offset)), lone)
    x, y = max(zip(xs, ys, strict=True), key=lambda pair: abs(pair[0]))
    for digits, divides in itertools.product(range(1, 7), (False, True)) if x and y else ():
        factor = Decimal(f"{x / y if divides else y / x:.{digits}g}")
        if all(abs((a / factor if divides else a * factor) - b) <= unit / 2 for a, b in zip(xs, ys, strict=True)):
            if factor != 1 and 1e-12 < abs(factor) < 1e12 and digits < len(y.normalize().as_tuple().digits) * len(xs):
                yield dearer(way(Scale, "1/" * divides + plain(factor)), 2.0 + lone)
            break
    if len(xs) > 1 and xs[0] != xs[1] and (slope := (ys[1] - ys[0]) / (xs[1] - xs[0])) not in (0, 1):
        if abs(slope) < 1e12 and slope == round(slope, 2) and (offset := ys[0] - slope * xs[0]):
            if all(slope * a + offset == b for a, b in zip(xs, ys, strict=True)):
                line = way(Scale, plain(slope)).then(way(Add, plain(offset)))
                yield dearer(line, 5.0 * (len(set(xs)) < 3) + 2.0 * (slope < 0))


def explain(read: Values, target: Written) -> Iterator[Way]:
    """Steps that may well turn what was read into the target."""
    xs, ys, most = tuple(map(Decimal, read)), target.numbers, max(target.decimals)
    if max(map(abs, xs + ys)) > 1e15 or most > 12:  # beyond this, numbers are only dressed
        yield from (target.dress, way(Decimals, most).then(target.dress))
        return
    unit = Decimal(1).scaleb(-most)
    pairs, slack = [(float(x), float(y)) for x, y in zip(xs, ys, strict=True)], float(unit)
    (x, y), sums = max(pairs, key=lambda pair: abs(pair[1])), []
    for factor, offset, own in [(1.0, 0.0, _NOTHING), *_conversions()] if y or not x else []:
        if abs(x * factor + offset - y) <= slack + abs(y) * 1e-5:
            if all(abs(a * factor + offset - b) <= slack + abs(b) * 1e-5 for a, b in pairs):
                # A factor that turns every number into one digit or two proves little.
                sums.append(dearer(own, 3.0 * (own is not _NOTHING and sum(abs(b) for _, b in pairs) < 30 * slack)))
    fixed = [way(Decimals, most)] if min(target.decimals) == most else []
    endings = [_NOTHING, *fixed, *[dearer(way(Scale, "1"), 0.5)] * (not fixed or not most)]
    for mode in MODE.values[:5]:
        rounding = way(Round, plain(unit), mode)
        endings += [rounding, *(rounding.then(each) for each in fixed if mode != "nearest" and most)]
    for first in [*sums, *_lines(xs, ys, unit)]:
        yield from (first.then(ending).then(target.dress) for ending in endings)
    for first in _roundings(xs, ys, unit):
        yield from (first.then(ending).then(target.dress) for ending in (_NOTHING, *fixed[:most]))
    for sign, same in (("none", tuple(map(abs, xs))), ("flipped", tuple(-x for x in xs))):
        if xs != same and all(abs(a - b) <= unit for a, b in zip(same, ys, strict=True)):
            yield from (ending.then(target.dress).then(way(Sign, sign)) for ending in (_NOTHING, *fixed))
