"""Branches that write every example's output: the cheapest paths from no text written to all of it."""

import collections
import heapq
import math
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxcode.synthesis.language import Branch, Example, Piece
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.language.program import is_constant, merged, tidy
from jaxcode.synthesis.search import company
from jaxcode.synthesis.search.evidence import Evidence, Surprise
from jaxcode.synthesis.search.stock import Cursors, Offer, Stock
from jaxcode.synthesis.search.ways import Budget, Values, Way, cheapest, way

PIECE = 1.0  # the price of having one more piece
_MARGIN, _MOST_STATES, _MOST_EDGES, _BEAM, _WAYS = 6.0, 500, 60, 24, 16


class Priced(NamedTuple):
    price: float  # with the evidence of the rows
    prior: float
    branch: Branch


class _Edge(NamedTuple):
    start: Cursors
    end: Cursors
    price: float
    offers: list[Offer]


class _Partial(NamedTuple):
    price: float
    prior: float
    pieces: Branch
    stems: dict[Piece, float]  # with their prices
    surprise: Surprise


class Lattice:
    """Its states are a cursor in each output; an edge is all the pieces that lead from one state to another."""

    def __init__(self, examples: Sequence[Example], budget: Budget, bound: float = math.inf) -> None:
        self._budget, self._stock = budget, Stock(examples, budget)
        self._cells = [[cell.lower() for cell in row] for row, _ in examples]
        self._start, self._goal = (0,) * len(examples), tuple(map(len, self._stock.outputs))
        reached, edges = self._explore(bound)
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

    def _constants(self, cursors: Cursors) -> Iterator[tuple[Values, Offer]]:
        outputs = self._stock.outputs
        common = os.path.commonprefix([output[at:] for output, at in zip(outputs, cursors, strict=True)])  # noqa: RUF071
        for end in range(1, len(common) + 1):
            if end > 3 and end < len(common) and (end > 80 or common[end - 1 : end + 1].isalnum()):
                continue
            text = common[:end]
            core = text.strip(" .,;:-()").lower()
            copied = any(map(str.isalnum, core)) and all(any(core in cell for cell in row) for row in self._cells)
            # Text that several examples agree on is hardly chance. Text that the inputs have too was probably copied.
            own = way(Const, text)
            own = Way(own.price * (1.0 if len(outputs) == 1 else 0.7) + 1.5 * copied, own.piece)
            yield (text,) * len(outputs), Offer(own.price, lambda own=own: [own])  # type: ignore[misc]

    def _explore(self, bound: float) -> tuple[dict[Cursors, float], list[_Edge]]:
        reached, queue, edges, count = {self._start: 0.0}, [(0.0, self._start)], [], 0
        while queue and count < _MOST_STATES and (self._budget.left > 0 or count < 50):
            price, state = heapq.heappop(queue)
            if price > min(bound, reached.get(self._goal, math.inf) + _MARGIN):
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

    def branches(self, evidence: Evidence) -> list[Priced]:
        """The cheapest first."""
        arriving: dict[Cursors, list[_Partial]] = collections.defaultdict(list)
        beams = {self._start: [_Partial(0.0, 0.0, (), {}, Surprise())]}

        def beam(state: Cursors) -> list[_Partial]:
            if state not in beams:
                best = sorted(arriving[state], key=lambda each: each.price)[: _BEAM * (1 + (state == self._goal))]
                beams[state] = [each._replace(stems=each.stems | company.stems(each.pieces[-1])) for each in best]
            return beams[state]

        for detour, edge in self._edges:
            found = {tidy(each.piece): each for offer in edge.offers for each in cheapest(offer.ways(), 999)[::-1]}
            seam = _junction(self._stock.outputs, edge.start)
            ways = cheapest(
                (Way(x.price + seam + PIECE * (not is_constant(own)), own) for own, x in found.items()), 999
            )
            first = [each for each in ways[:_WAYS] if each.price <= ways[0].price + _MARGIN - detour]
            by_stem = collections.defaultdict(list)
            for each in ways[len(first) :]:
                if each.piece[-1].role != "selector":
                    for stem in company.keys(each.piece):
                        by_stem[stem].append(each)
            self._budget.spend(5 * len(ways) + 150 * len(first))
            for rank, partial in enumerate(beam(edge.start), 1):
                sharing = [each for stem in partial.stems for each in by_stem.get(stem, ())[:4]] if by_stem else []
                for each in first[: max(3, 2 * _BEAM // rank)] + sharing:
                    if not (partial.pieces and is_constant(each.piece) and is_constant(partial.pieces[-1])):
                        arriving[edge.end].append(_extended(partial, each, evidence))
        return [Priced(each.price, each.prior, merged(each.pieces)) for each in beam(self._goal)]


def _moved(cursors: Cursors, values: Values) -> Cursors:
    return tuple([at + len(value) for at, value in zip(cursors, values, strict=True)])


def _junction(outputs: Values, cursors: Cursors) -> float:
    """The price of one piece ending and another starting here: a seam runs between words, or alike in all outputs."""
    inside = [
        0 < at < len(output)
        and (output[at - 1 : at + 1].isdigit() or (output[at - 1].isalpha() and output[at].islower()))
        for output, at in zip(outputs, cursors, strict=True)
    ]
    return 0.5 if all(inside) else 2.5 if any(inside) else 0.0


def _extended(partial: _Partial, step: Way, evidence: Evidence) -> _Partial:
    prior = partial.prior + step.price + company.adjustment(partial.pieces, partial.stems, step.piece)
    surprise = partial.surprise.join(evidence.surprise(step.piece))
    return _Partial(prior + evidence.price(surprise), prior, (*partial.pieces, step.piece), partial.stems, surprise)
