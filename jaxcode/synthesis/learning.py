"""From examples to a program: the search goes first, and the network decides ties and misses."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA

from jaxcode.errors import InputError
from jaxcode.synthesis.language import Example, Program, Row
from jaxcode.synthesis.language.changes import Lookup
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.language.sources import RowNumber
from jaxcode.synthesis.learned import MOST_RIVALS, NEAR, Learned, Rival, Typo
from jaxcode.synthesis.search.evidence import shape
from jaxcode.synthesis.search.explanations import Candidate, Explainer, diverse
from jaxcode.synthesis.search.typos import SLIP

if TYPE_CHECKING:
    from jaxcode.synthesis.synthesiser import Synthesiser

# Loading the network takes seconds, so it is asked for only when it is needed.
type Network = Callable[[], "Synthesiser"]

_SAMPLE, _LOOKED_AT = 32, 2000
_TIE, _MOST_TIED = 1.0, 8
_SAY = 0.2  # the price of a nat of the network's log-probability
_BEAM, _SHOWN, _HABITUAL = 32, 8, 100
_MODEST, _SHORTER = 12.0, 0.6
_ODDNESS = 0.25


def _sample(rows: Sequence[Row]) -> list[Row]:
    """Rows of every shape, and then others from all over the table."""
    rows = [row for row in dict.fromkeys(rows[:: 1 + len(rows) // _LOOKED_AT]) if any(map(str.strip, row))]
    shaped = [rows[place] for place in diverse(list(map(shape, rows)), _SAMPLE // 2)]
    return list(dict.fromkeys([*shaped, *rows[:: 1 + len(rows) // _SAMPLE], *rows]))[:_SAMPLE]


def _proposed(explainer: Explainer, synthesiser: "Synthesiser") -> list[Candidate]:
    shown = explainer.examples[:_SHOWN]
    proposals = synthesiser.propose([shown], _BEAM, prune=True, keep=1)[0]
    proposals = proposals or synthesiser.propose([shown], _BEAM, prune=False, keep=_BEAM)[0]
    found = [each for score, program in proposals for each in explainer.judged(-score, -score, program)]
    return sorted(found, key=lambda each: each.price)


def _favourite(tied: list[Candidate], examples: Sequence[Example], network: Network) -> Program:
    shown = [each for number, each in enumerate(examples) if number not in tied[0].missed][:_SHOWN]
    scores = network().score(shown, [each.program for each in tied])
    if (own := scores[0]) is None:
        return tied[0].program
    prices = [x.price + (0.0 if score is None else _SAY * (own - score)) for x, score in zip(tied, scores, strict=True)]
    return tied[prices.index(min(prices))].program


def _rivals(candidates: list[Candidate], examples: Sequence[Example]) -> list[Rival]:
    """That rows look odd to a program is weak proof against it, so here their evidence counts for less."""
    best, shown = candidates[0], examples[:_HABITUAL]
    prices = [max(0.0, _ODDNESS * (x.price - best.price) + (1 - _ODDNESS) * (x.firm - best.firm)) for x in candidates]
    near = sorted((pair for pair in zip(prices, candidates, strict=True) if pair[0] <= NEAR), key=lambda pair: pair[0])
    return [Rival.of(each.program, price, shown) for price, each in near[:MOST_RIVALS]]


def _is_far_fetched(best: Candidate, examples: Sequence[Example]) -> bool:
    """Where the true rule is beyond the language, some dear program often fits, but is no shorter than the outputs."""
    operations = list(best.program.operations())
    if any(isinstance(each, Lookup) for each in operations):
        return False
    if all(isinstance(each, Const) for each in operations):
        return len(examples) == 1
    written = "".join(output for number, (_, output) in enumerate(examples) if number not in best.missed)
    by_heart = sum(2.9 if char.isalpha() else 2.3 if char.isdigit() else 1.0 for char in written)
    return best.firm - SLIP * len(best.missed) > max(_MODEST, _SHORTER * by_heart)


def contradiction(examples: Sequence[Example]) -> tuple[int, int] | None:
    """Two examples with one input and two outputs."""
    first: dict[Row, int] = {}
    pairs = ((first.setdefault(tuple(row), place), place) for place, (row, _) in enumerate(examples))
    return next(((a, b) for a, b in pairs if examples[a][1] != examples[b][1]), None)


def _resolves(candidate: Candidate, examples: Sequence[Example]) -> bool:
    """Whether examples that contradict each other are a series, or a plain slip among many that agree."""
    distances = [OSA.distance(candidate.program(examples[n][0]) or "", examples[n][1]) for n in candidate.missed]
    counts = any(isinstance(each, RowNumber) for each in candidate.program.operations())
    return len(examples) > 2 and (
        not distances if counts else len(examples) - len(distances) >= 3 and max(distances) == 1
    )


def _load(model: str | os.PathLike[str] | None) -> "Synthesiser":
    from jaxcode.synthesis import synthesiser

    return synthesiser.load(model)


def network_of(model: str | os.PathLike[str] | None) -> Network:
    """A model that is named is loaded at once, so that a wrong name is never overlooked."""
    if model is not None and _load(model).induces:
        raise InputError(f"{model}: an induction model writes no programs")
    return functools.partial(_load, model)


def learn(examples: Sequence[Example], rows: Sequence[Row], network: Network | None) -> Learned | None:
    """`rows` are those still to be filled."""
    distinct = list(dict.fromkeys(examples))
    explainer = Explainer(distinct, _sample(rows), repeats=len(distinct) < len(examples))
    candidates = explainer.candidates()
    if contradiction(distinct):
        candidates = [each for each in candidates if _resolves(each, distinct)]
    elif network and not candidates:
        candidates = _proposed(explainer, network())
    if not candidates:
        return None
    best = candidates[0].program
    typos = [Typo(place, output, best(row)) for place, (row, output) in enumerate(examples) if best(row) != output]
    learned = Learned(_rivals(candidates, distinct), typos, is_far_fetched=_is_far_fetched(candidates[0], distinct))
    tied = [each for each in candidates[:_MOST_TIED] if each.price <= candidates[0].price + _TIE]
    if network and len(tied) > 1:
        learned.favourite = functools.partial(_favourite, tied, distinct, network)
    return learned
