"""Branches that write every example's output: the cheapest paths from no text written to all of it."""

import collections
import functools
import heapq
import math
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxcode.synthesis.language import Branch, Example, Piece
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.language.program import is_constant, merged, tidy
from jaxcode.synthesis.search import company
from jaxcode.synthesis.search.evidence import Evidence, Surprise
from jaxcode.synthesis.search.stock import Cursors, Offer, Stock
from jaxcode.synthesis.search.ways import Budget, Values, Way, way

PIECE = 1.0  # the price of having one more piece
_MARGIN, _MOST_STATES, _MOST_EDGES, _BEAM, _WAYS = 6.0, 500, 60, 24, 16


class Priced(NamedTuple):
    price: float
    firm: float  # without what merely looks odd in the unfilled rows
    branch: Branch


class _Edge(NamedTuple):
    start: Cursors
    end: Cursors
    price: float
    offers: list[Offer]


class _Choices(NamedTuple):
    edge: _Edge
    first: list[Way]  # the cheapest
    by_stem: dict[Piece, list[Way]]  # the rest, which only sharing could make cheap


class _Partial(NamedTuple):
    price: float
    prior: float
    pieces: Branch
    stems: dict[Piece, float]  # with their prices
    surprise: Surprise
    trail: tuple[Cursors, ...] = ()


class Lattice:
    """Its states are a cursor in each output; an edge is all the pieces that lead from one state to another."""

    def __init__(self, examples: Sequence[Example], budget: Budget) -> None:
        self._budget, self._stock = budget, Stock(examples, budget)
        self._rows = ["\t".join(row) for row, _ in examples]
        self._start, self._goal = (0,) * len(examples), tuple(map(len, self._stock.outputs))
        reached, edges = self._explore()
        self.least = reached.get(self._goal, math.inf)
        to_go = {self._goal: 0.0}
        for edge in sorted(edges, key=lambda edge: -sum(edge.start)):
            if edge.end in to_go:
                to_go[edge.start] = min(to_go.get(edge.start, math.inf), edge.price + to_go[edge.end])
        detours = [(reached[x.start] + x.price + to_go[x.end] - self.least, x) for x in edges if x.end in to_go]
        detours.sort(key=lambda pair: pair[0])
        count = _MOST_EDGES + sum(detour < 1e-6 for detour, _ in detours)
        self._edges = sorted(
            (pair for pair in detours[:count] if pair[0] <= _MARGIN), key=lambda pair: sum(pair[1].start)
        )

    def _copied(self, text: str) -> float:
        """What a constant costs more if every input has it too, above all at the start of a word."""
        core = text.strip(" .,;:-()")
        if not any(map(str.isalnum, core)) or not all(core.lower() in row.lower() for row in self._rows):
            return 0.0
        starts = re.compile(rf"(?<!\w){re.escape(core)}", re.IGNORECASE).search
        return 4.0 if core[0].isalpha() and all(map(starts, self._rows)) else 1.5

    def _constants(self, cursors: Cursors) -> Iterator[tuple[Values, Offer]]:
        outputs = self._stock.outputs
        common = os.path.commonprefix([output[at:] for output, at in zip(outputs, cursors, strict=True)])  # noqa: RUF071
        for end in range(1, len(common) + 1):
            if end > 3 and end < len(common) and (end > 80 or common[end - 1 : end + 1].isalnum()):
                continue
            text = common[:end]
            # Text that several examples agree on is hardly chance; but a part of a word was probably copied.
            price = way(Const, text).price * (1.0 if len(outputs) == 1 else 0.7)
            glued = any(_junction(outputs, at) for at in (cursors, _moved(cursors, (text,) * len(outputs))))
            own = Way(price + self._copied(text) + 2.0 * glued, (Const(text),))
            yield (text,) * len(outputs), Offer(own.price, lambda own=own: [own])  # type: ignore[misc]

    def _explore(self) -> tuple[dict[Cursors, float], list[_Edge]]:
        reached, queue, edges, count = {self._start: 0.0}, [(0.0, self._start)], [], 0
        while queue and count < _MOST_STATES and (self._budget.left > 0 or count < 50):
            price, state = heapq.heappop(queue)
            if price > reached.get(self._goal, math.inf) + _MARGIN:
                break
            if price > reached[state] or state == self._goal:
                continue
            count, seam = count + 1, _junction(self._stock.outputs, state)
            onward: dict[Cursors, list[Offer]] = collections.defaultdict(list)
            for values, offer in self._stock.offers(state):
                onward[_moved(state, values)].append(Offer(offer.price + PIECE, offer.ways))
            for values, offer in self._constants(state):
                onward[_moved(state, values)].append(offer)
            for end, offers in onward.items():
                edges.append(_Edge(state, end, min(offer.price for offer in offers) + seam, offers))
                if price + edges[-1].price < reached.get(end, math.inf):
                    reached[end] = price + edges[-1].price
                    heapq.heappush(queue, (reached[end], end))
        return reached, edges

    def _choices(self, detour: float, edge: _Edge) -> _Choices:
        listed = sorted((each for offer in edge.offers for each in offer.ways()), key=lambda each: -each.price)
        prices, seam = {tidy(each.piece): each.price for each in listed}, _junction(self._stock.outputs, edge.start)
        ways = [
            Way(price + seam + PIECE * (not is_constant(piece)), piece)
            for piece, price in sorted(prices.items(), key=lambda item: item[1])
            # A selector that could be left out adds nothing but a rival in name.
            if not any(x.role == "selector" and tidy(piece[:n] + piece[n + 1 :]) in prices for n, x in enumerate(piece))
        ]
        first = [each for each in ways[:_WAYS] if each.price <= ways[0].price + _MARGIN - detour]
        by_stem = collections.defaultdict(list)
        for each in ways[len(first) :]:
            for stem in company.keys(each.piece):
                by_stem[stem].append(each)
        self._budget.spend(12 * len(listed))
        return _Choices(edge, first, by_stem)

    @functools.cached_property
    def _all_choices(self) -> list[_Choices]:
        return [self._choices(*pair) for pair in self._edges]

    def _paths(self, start: _Partial, evidence: Evidence, width: int) -> list[_Partial]:
        arriving: dict[Cursors, list[_Partial]] = collections.defaultdict(list)
        beams = {self._start: [start]}

        def beam(state: Cursors) -> list[_Partial]:
            if state not in beams:
                best = _varied(arriving[state], width * (1 + (state == self._goal)))
                beams[state] = [each._replace(stems=each.stems | company.stems(each.pieces[-1])) for each in best]
            return beams[state]

        for edge, first, by_stem in self._all_choices:
            for rank, partial in enumerate(beam(edge.start), 1):
                sharing = [each for stem in partial.stems for each in by_stem.get(stem, ())[:4]] if by_stem else []
                for each in (ways := first[: max(3, 2 * width // rank)] + sharing):
                    if not (partial.pieces and is_constant(each.piece) and is_constant(partial.pieces[-1])):
                        arriving[edge.end].append(_extended(partial, each, edge.end, evidence))
                self._budget.spend(12 * len(ways))
        return beam(self._goal)

    def branches(self, evidence: Evidence) -> list[Priced]:
        """The cheapest first."""
        found = self._paths(_Partial(0.0, 0.0, (), {}, Surprise()), evidence, _BEAM)
        # The rounding of a range pays off only at its other end, so a beam would drop it. It is paid for in advance.
        pieces = (
            [x.piece for ways in (each.first, *each.by_stem.values()) for x in ways] for each in self._all_choices
        )
        for stem in company.ranges(pieces):
            advance, known = company.in_advance(stem)
            found += self._paths(_Partial(advance, advance, (), known, Surprise()), evidence, _BEAM // 6)
        found.sort(key=lambda each: each.price)
        return [Priced(x.price, x.prior + evidence.price(Surprise(x.surprise.failed)), merged(x.pieces)) for x in found]


def _varied(partials: list[_Partial], count: int) -> list[_Partial]:
    """The cheapest, and the cheapest of a few other ways to divide the outputs, which those would crowd out."""
    partials = sorted(partials, key=lambda each: each.price)
    trails = {each.trail: each for each in reversed(partials)}
    taken = {each.trail for each in partials[:count]}
    others = sorted((each for trail, each in trails.items() if trail not in taken), key=lambda each: each.price)
    return partials[:count] + others[: count // 4]


def _moved(cursors: Cursors, values: Values) -> Cursors:
    return tuple([at + len(value) for at, value in zip(cursors, values, strict=True)])


def _junction(outputs: Values, cursors: Cursors) -> float:
    """The price of one piece ending and another starting here: a seam runs between words, or alike in all outputs."""
    inside = [
        0 < at < len(output)
        and (output[at - 1 : at + 1].isdigit() or (output[at - 1].isalpha() and output[at].islower()))
        for output, at in zip(outputs, cursors, strict=True)
    ]
    return 0.5 if all(inside) else 3.5 if any(inside) else 0.0


def _extended(partial: _Partial, step: Way, end: Cursors, evidence: Evidence) -> _Partial:
    prior = partial.prior + step.price + company.adjustment(partial.pieces, partial.stems, step.piece)
    surprise = partial.surprise.join(evidence.surprise(step.piece))
    pieces, trail = (*partial.pieces, step.piece), (*partial.trail, end)
    return _Partial(prior + evidence.price(surprise), prior, pieces, partial.stems, surprise, trail)
