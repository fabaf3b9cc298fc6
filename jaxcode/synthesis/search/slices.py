"""Every part that one selector takes out of all the texts. Selectors with the same results are found together."""

import collections
import functools
import re
from typing import NamedTuple

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.paper import GetToken
from jaxcode.synthesis.language.patterns import KINDS, Kind, Pattern
from jaxcode.synthesis.language.selectors import Chop, Containing, From, Left, Right, Skip, Split, Upto
from jaxcode.synthesis.search.ways import Found, Values, applied, cheapest, dearer, way

_MOST_WAYS, _MOST_LITERALS, _FURTHEST = 14, 24, 40
_SYMBOL = re.compile(r"[^\w ]|_")
_LANDMARKS = [re.compile(each) for each in (r"[\W_]{2,5}", r"[^\W\d_]+ ?[:=#(]", r"[^\W\d_]+", r"[A-Z][a-z]+")]
_spans = functools.lru_cache(1 << 14)(patterns.spans)


class Slices(NamedTuple):
    heads: Found  # from the start of the texts
    tails: Found  # to their end
    inner: Found


def with_kinds(literals: list[str]) -> list[Pattern]:
    return [*KINDS.values(), *literals]


def symbols(texts: Values) -> list[str]:
    return list(dict.fromkeys(char for text in texts for char in _SYMBOL.findall(text)))


def literals(texts: Values) -> list[str]:
    """Symbols that any of the texts has, and longer landmarks that all have."""
    found = (each for landmark in _LANDMARKS for each in landmark.findall(texts[0][:2000]))
    common = (each for each in dict.fromkeys(found) if all(each in text for text in texts))
    return [*symbols(texts), *(each for each in common if len(each.strip()) > 1 or each[0] == each[-1])][
        :_MOST_LITERALS
    ]


def _add_marks(texts: Values, pattern: Pattern, depth: int, marks: dict, tokens: dict | None) -> None:
    spans = [_spans(pattern, text) for text in texts]
    for place in range(min(depth, *map(len, spans))):
        for index, at in ((place + 1, place), (-place - 1, -place - 1)):
            starts, ends = zip(*[own[at] for own in spans], strict=True)
            marks[starts].append((pattern, index, "start"))
            marks[ends].append((pattern, index, "end"))
            if tokens is not None and isinstance(pattern, Kind):
                tokens[starts, ends].append(way(GetToken, pattern, index))


def slices(texts: Values, landmarks: list[str], depth: int, sides: str = "both") -> Slices:
    """`depth` is the furthest index; `sides` may be "heads" or "tails", to spare the work of the other."""
    marks: dict[tuple[int, ...], list[tuple[Pattern, int, str]]] = collections.defaultdict(list)
    tokens: dict[tuple[tuple[int, ...], ...], list] = collections.defaultdict(list)
    found = Slices(collections.defaultdict(list), collections.defaultdict(list), collections.defaultdict(list))
    for pattern in with_kinds(landmarks):
        furthest = depth if patterns.price(pattern) < 1.5 else min(depth, 3)
        _add_marks(texts, pattern, furthest, marks, None if sides == "tails" else tokens)
    # A word is a poor landmark if one example is all that vouches for it.
    doubtful = {each for each in landmarks if any(map(str.isalpha, each))} if len(set(texts)) == 1 else set()
    for positions, own in marks.items():
        for kind, into in ((Upto, found.heads), (From, found.tails)):
            if sides in ("both", "heads" if kind is Upto else "tails"):
                cuts = zip(texts, positions, strict=True)
                values = tuple([(text[:at] if kind is Upto else text[at:]).strip() for text, at in cuts])
                into[values] += [dearer(way(kind, *x), 1.5) if x[0] in doubtful else way(kind, *x) for x in own]
    for (starts, ends), ways in tokens.items():
        found.inner[tuple([text[start:end] for text, start, end in zip(texts, starts, ends, strict=True)])] += ways
    for count in range(1, min(_FURTHEST, *map(len, texts)) + 1):
        for counted, into in ((Left, found.heads), (Chop, found.heads), (Right, found.tails), (Skip, found.tails)):
            if sides in ("both", "heads" if into is found.heads else "tails"):
                if cut := applied(way(counted, count).piece, texts):
                    into[cut].append(way(counted, count))
    for landmark in landmarks:
        parts = [text.split(landmark) for text in texts]
        for place in range(min(depth, *map(len, parts)) * (max(map(len, parts)) > 1)):
            for index, at in ((place + 1, place), (-place - 1, -place - 1)):
                into = {1: found.heads, -1: found.tails}.get(index, found.inner)
                own_way = dearer(way(Split, landmark, index), 1.5 * (landmark in doubtful))
                into[tuple([own[at].strip() for own in parts])].append(own_way)
        if depth > 2 and (chunks := applied(way(Containing, landmark).piece, texts)):
            found.inner[chunks].append(way(Containing, landmark))
    return Slices(
        *({values: cheapest(ways, _MOST_WAYS) for values, ways in own.items() if any(values)} for own in found)
    )
