"""Whole programs. The examples may follow one rule, one rule but for typos, a rule for each format, or a table."""

import collections
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxcode.synthesis.language import Branch, Example, Program, Row, run
from jaxcode.synthesis.language.program import is_constant, is_guard
from jaxcode.synthesis.search import conditions
from jaxcode.synthesis.search.evidence import Evidence
from jaxcode.synthesis.search.lattice import Lattice, Priced
from jaxcode.synthesis.search.lookups import lookups
from jaxcode.synthesis.search.typos import SLIP, Typos
from jaxcode.synthesis.search.ways import Budget, Way

type Subset = frozenset[int]  # of the examples

_WORK = 1_100_000
_FIRST_TAKEN, _MOST_TAKEN, _MOST_BRANCHES, _KEPT = 5, 12, 4, 48
BRANCH = 3.0  # the price of having one more
_PLAIN = 7.0  # a program with no dearer piece needs no other explanation


class Candidate(NamedTuple):
    price: float
    firm: float  # without what merely looks odd in the unfilled rows
    program: Program
    missed: tuple[int, ...] = ()  # examples that it takes for typos


class _Plan(NamedTuple):
    """A list of branches, before their pieces are chosen."""

    price: float
    steps: tuple[tuple[Subset, list[Way]], ...]  # each with the guards that would do; none for the last


def diverse(keys: Sequence[object], count: int) -> list[int]:
    """The places of the first items of each key, then of the second ones, and so on."""
    seen: collections.Counter[object] = collections.Counter()
    ranks = [seen.update([key]) or seen[key] for key in keys]
    return sorted(sorted(range(len(keys)), key=ranks.__getitem__)[:count])


def _least(candidates: Sequence[Candidate]) -> float:
    return min((each.price for each in candidates), default=math.inf)


class Explainer:
    def __init__(self, examples: Sequence[Example], rows: Sequence[Row], repeats: bool) -> None:
        """`rows` are a sample of the unfilled ones. `repeats` says that some example was given twice."""
        self._repeats = repeats
        self.examples, self.rows, self.budget = examples, rows, Budget(_WORK)
        self.typos = Typos(examples, rows, Budget(_WORK / 3))
        self._lattice = functools.cache(self._make_lattice)
        self._branches = functools.cache(self._make_branches)
        self._plans = functools.cache(self._make_plans)

    def _make_lattice(self, subset: Subset) -> Lattice:
        """None may use up all the work, since the first to be tried may have a typo in it."""
        share = 0.35 if len(subset) == len(self.examples) else 0.18
        return Lattice([self.examples[number] for number in sorted(subset)], Budget(share * _WORK, self.budget))

    def _make_branches(self, subset: Subset, rows: tuple[int, ...] | None = None) -> list[Priced]:
        own = self.rows if rows is None else [self.rows[number] for number in rows]
        evidence = Evidence([self.examples[number][0] for number in sorted(subset)], own, len(self.rows))
        return self._lattice(subset).branches(evidence)

    def judged(self, price: float, firm: float, program: Program) -> list[Candidate]:
        """Against all the examples. Empty if it misses too many."""
        extra, missed = self.typos.price(program)
        self.budget.spend(4 * len(self.examples))
        return [Candidate(price + extra, firm + extra, program, missed)] if extra < math.inf else []

    def _single(self, subset: Subset, bound: float) -> list[Candidate]:
        if self.budget.left <= 0 or self._lattice(subset).least >= bound:
            return []
        found = self._branches(subset)
        return [each for price, firm, branch in found for each in self.judged(price, firm, Program((branch,)))]

    def _least_of(self, subset: Subset) -> float:
        if len(subset) > 2 and any(
            self._least_of(frozenset(pair)) == math.inf for pair in itertools.pairwise(sorted(subset))
        ):
            return math.inf
        return self._lattice(subset).least if self.budget.left > 0 else math.inf

    def _make_plans(self, subset: Subset, branches: int) -> list[_Plan]:
        plans = [_Plan(self._least_of(subset), ((subset, []),))]
        members = sorted(subset)
        if branches > 1 and len(subset) > 1:
            parted = conditions.partitions([self.examples[number][0] for number in members])
            self.budget.spend(700 * len(subset))
            for places, guards in sorted(parted.items(), key=lambda item: item[1][0].price):
                holding = frozenset(members[place] for place in places)
                price = BRANCH + guards[0].price
                if price < plans[0].price and (price := price + self._least_of(holding)) < plans[0].price + 3:
                    rest = subset - holding
                    for after in self._plans(rest, 1 if self._least_of(rest) < math.inf else branches - 1)[:1]:
                        plans.append(_Plan(price + after.price, ((holding, guards), *after.steps)))
                        plans.sort(key=lambda plan: plan.price)
        return [plan for plan in plans[:4] if plan.price < math.inf]

    def _filled(
        self, steps: Sequence[tuple[Subset, list[Way]]], rows: tuple[int, ...]
    ) -> list[tuple[float, float, list[Branch]]]:
        """Rows are evidence for the branch that they come to."""
        (subset, guards), rest = steps[0], steps[1:]
        if not rest:
            return [(price, firm, [branch]) for price, firm, branch in self._branches(subset, rows)[:8]]
        found, routes = [], set()
        for guard in guards:
            own = tuple(number for number in rows if run(guard.piece, self.rows[number]) is not None)
            routes.add(own)
            if len(routes) > 3:
                break
            firsts, others = self._branches(subset, own)[:8], self._filled(rest, tuple(n for n in rows if n not in own))
            extra = BRANCH + guard.price
            for (a, first), (b, other) in itertools.product(enumerate(firsts), enumerate(others)):
                if a == 0 or b == 0:
                    branches = [(guard.piece, *first.branch), *other[2]]
                    found.append((first.price + other[0] + extra, first.firm + other[1] + extra, branches))
        return sorted(found, key=lambda each: each[0])[:16]

    def _suspicion(self, plan: _Plan, branches: list[Branch]) -> float:
        """Any examples at all can be told apart and answered by heart, and so can a typo."""
        price, by_heart = 0.0, 0
        for (subset, _), branch in zip(plan.steps, branches, strict=True):
            if len(subset) == 1:
                constant = sum(len(piece[0].arguments[0]) for piece in branch if is_constant(piece))
                by_heart += (is_by_heart := 2 * constant > len(self.examples[min(subset)][1]))
                unique = self.typos.shapes.count(self.typos.shapes[min(subset)]) == 1
                if not (unique and self.typos.is_real_format(min(subset))):
                    price += (3.0 if self.rows or not unique else 1.0) * (1 + is_by_heart)
        copies = any(not is_constant(piece) and not is_guard(piece) for branch in branches for piece in branch)
        return price if by_heart <= (copies or len(self.examples) > 3) else math.inf

    def _conditional(self, subset: Subset, bound: float) -> Iterator[Candidate]:
        for plan in self._plans(subset, _MOST_BRANCHES):
            if len(plan.steps) > 1 and plan.price < bound:
                for price, firm, branches in self._filled(plan.steps, tuple(range(len(self.rows)))):
                    if (more := self._suspicion(plan, branches)) < math.inf:
                        yield from self.judged(price + more, firm + more, Program.of(*branches))

    def _explain(self, subset: Subset) -> list[Candidate]:
        found = self._single(subset, math.inf)
        best = min(found, default=None, key=lambda each: each.price)
        pieces = [piece for piece in best.program.branches[0] if not is_constant(piece)] if best else []
        if best and not best.missed and best.price < _PLAIN * (len(pieces) + 0.5):
            return found
        for count in (1, 2):
            for kept in itertools.combinations(sorted(subset), len(subset) - count) if len(subset) >= 2 * count else ():
                if (bound := _least(found) - count * SLIP) > 1 and (count == 1 or len(subset) <= _FIRST_TAKEN):
                    found += self._single(frozenset(kept), bound)
        return found + list(self._conditional(subset, _least(found) + 2))

    def candidates(self) -> list[Candidate]:
        """Of many examples only a few are searched, and then also each that the best program misses."""
        keys = list(zip(self.typos.shapes, self.typos.output_shapes, strict=True))
        taken = frozenset(diverse(keys, _FIRST_TAKEN))
        ways = lookups(self.examples, self.rows, self._repeats)
        tables = [Candidate(price, price, Program.of([piece])) for price, piece in ways]
        found = list(tables)
        while True:
            found += self._explain(taken)
            best = min(found, default=None, key=lambda each: each.price)
            if best and best not in tables:
                missed = list(best.missed)
            else:  # what fits those taken, and so tells which others matter
                trial = self._trial(taken)
                missed = [n for n, (row, output) in enumerate(self.examples) if trial and trial(row) != output]
            more = [number for number in missed if number not in taken]
            if not more or len(taken) >= _MOST_TAKEN or self.budget.left <= 0:
                break
            taken |= {more[0]}
        distinct = {each.program: each for each in sorted(found, key=lambda each: -each.price)}
        return sorted(distinct.values(), key=lambda each: each.price)[:_KEPT]

    def _trial(self, taken: Subset) -> Program | None:
        if len(taken) == len(self.examples):
            return None
        plans = self._plans(taken, _MOST_BRANCHES)
        filled = self._filled(plans[0].steps, ()) if plans else []
        return Program.of(*filled[0][2]) if filled else None
