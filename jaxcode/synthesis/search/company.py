"""How the price of a piece changes in the company of those before it."""

import collections
from collections.abc import Iterable

from jaxcode.synthesis.language import Branch, Piece
from jaxcode.synthesis.language.dates import DatePart, Later, ReadDate, RoundTime
from jaxcode.synthesis.language.numbers import CURRENCIES, Add, ReadNumber, Round
from jaxcode.synthesis.language.paper import ToCase
from jaxcode.synthesis.language.program import is_constant

_SHARED = 0.75  # what comes off the price of operations that an earlier piece starts with too
_RANGE, _CLASH, _MOST_RANGES = 2.2, 2.5, 6


def stems(piece: Piece) -> dict[Piece, float]:
    """Every start of the piece, with its price."""
    prices = [] if is_constant(piece) else [operation.price() for operation in piece]
    return {piece[:count]: sum(prices[:count]) for count in range(1, len(prices) + 1)}


def _share(stem: Piece) -> float:
    """A date is meant to be written in several parts, so it is paid for only once."""
    return 1.0 if any(isinstance(each, ReadDate) for each in stem) else _SHARED


def keys(piece: Piece) -> list[Piece]:
    """The stems by which an earlier piece could make this one cheap."""
    ends = [
        n for n, each in enumerate(piece, 1) if each.role == "reader" or isinstance(each, Round | RoundTime | Later)
    ]
    return [piece[:end] for end in ends[-2:]]


def ranges(edges: Iterable[list[Piece]]) -> list[Piece]:
    """The few roundings that could write most of a range, from the pieces of each edge."""
    starts: collections.Counter[Piece] = collections.Counter()
    ends: collections.Counter[Piece] = collections.Counter()
    for pieces in edges:
        cuts = [(x, n) for x in pieces for n, each in enumerate(x, 1) if isinstance(each, Round | RoundTime)]
        for counter, is_end in ((starts, False), (ends, True)):
            own = (x[:n] for x, n in cuts if any(isinstance(each, Add | Later) for each in x[n : n + 1]) == is_end)
            counter.update(list(dict.fromkeys(own)))
    both = [stem for stem in ends if stem in starts]
    return sorted(both, key=lambda stem: stems(stem)[stem] - 2 * (starts[stem] + ends[stem]))[:_MOST_RANGES]


def in_advance(stem: Piece) -> tuple[float, dict[Piece, float]]:
    """What to pay so that a stem counts as shared from the start."""
    return _share(stem) * stems(stem)[stem], stems(stem)


def _part(piece: Piece) -> tuple[Piece, str] | None:
    """The moment that a piece writes a part of, and which part."""
    place = next((place for place, each in enumerate(piece) if isinstance(each, DatePart)), None)
    return None if place is None else (piece[:place], piece[place].arguments[0])


def _clash(before: Branch, piece: Piece) -> bool:
    """The parts of one date or time come from one moment, and a 24-hour clock has no AM. A second hour starts anew."""
    if not (own := _part(piece)) or not (earlier := list(filter(None, map(_part, before)))):
        return False
    (moment, field), (last_moment, last_field) = own, earlier[-1]
    if field[0] in "Aa":
        hours = [each for _, each in earlier if each[0] in "Hh"]
        return moment != last_moment or any(hour[0] == "H" for hour in hours[-1:])
    again = field[0] in "Hh" and any(each[0] in "Hh" for _, each in earlier)
    again = again or any(each == field for _, each in earlier) > (last_field[0] in "Hh")
    return moment == last_moment if again and field[0] in "Hh" else moment != last_moment and not again


def adjustment(before: Branch, known: dict[Piece, float], piece: Piece) -> float:
    """`known` has the stems of the pieces before."""
    if is_constant(piece):
        return 0.0
    # A currency sign belongs to its number, which puts a minus before both.
    apart = bool(before) and is_constant(before[-1]) and before[-1][0].arguments[0][-1] in CURRENCIES
    apart = apart and any(isinstance(each, ReadNumber) for each in piece)
    count = next((count for count in range(len(piece) - 1, 0, -1) if piece[:count] in known), 0)
    change = -_share(piece[:count]) * known[piece[:count]] if count else 0.0
    if count and isinstance(piece[count - 1], Round | RoundTime) and isinstance(piece[count], Add | Later):
        change -= _RANGE  # its other end
    elif any(isinstance(each, Later) for each in piece) and any(map(_part, before)):
        change += _CLASH  # the end of a range that nothing started
    if isinstance(piece[-1], ToCase) and any(earlier[-1] == piece[-1] for earlier in before):
        change -= _SHARED * piece[-1].price()
    return change + _CLASH * (apart or _clash(before, piece))
