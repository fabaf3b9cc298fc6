"""The operators of the RobustFill paper."""

import re
from typing import Any, Self

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.operation import (
    DELIMITER,
    INDEX,
    PATTERN,
    SIDE,
    TYPE,
    Dice,
    Domain,
    Operation,
    is_count,
    is_index,
    is_literal,
    is_text,
    noun,
    quoted,
    text_price,
    the,
)
from jaxcode.synthesis.language.patterns import DELIMITERS, PAPER_DELIMITERS, PAPER_KINDS, Kind, Pattern

_POSITION = Domain("position", (*range(-100, 0), *range(1, 101)), INDEX.price, is_index)
_PAPER_PATTERN = Domain("pattern", (*PAPER_KINDS, *PAPER_DELIMITERS), patterns.price, PATTERN.holds)
_PAPER_TYPE = Domain("pattern", PAPER_KINDS, patterns.price, TYPE.holds)
_REPLACEMENT = Domain("pattern", (*DELIMITERS, ""), lambda text: text_price(text) + (text not in " -_.,/"), is_text)


class Const(Operation):
    """The paper's has one character; neighbours are merged, and have a token for each."""

    text: str
    role, base_price = "source", 0.3
    domains = ((Domain("character", tuple(map(chr, range(32, 127))), text_price, is_literal),),)

    def __call__(self, row: Any) -> str:
        return self.text

    def words(self, of: str) -> str:
        return quoted(self.text)


class SubStr(Operation):
    """Both ends are included, and both must lie in the text."""

    first: int
    last: int
    role, base_price, domains = "selector", 4.0, ((), (_POSITION,), (_POSITION,))

    def __call__(self, text: str) -> str | None:
        if max(abs(self.first), abs(self.last)) > len(text):
            return None
        return text[self.first - (self.first > 0) : self.last + (self.last < 0) or None] or None

    def words(self, of: str) -> str:
        return f"{the(self.first, 'character')} to {the(self.last, 'character')} of {of}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls(dice.index(start, len(text)), dice.index(end - 1, len(text)))


class GetSpan(Operation):
    pattern: Pattern
    index: int
    side: str
    end_pattern: Pattern
    end_index: int
    end_side: str
    role, base_price = "selector", 3.0
    domains = ((_PAPER_PATTERN,), (INDEX, SIDE), (_PAPER_PATTERN,), (INDEX, SIDE))

    def __call__(self, text: str) -> str | None:
        start = patterns.position(text, self.pattern, self.index, self.side)
        end = patterns.position(text, self.end_pattern, self.end_index, self.end_side)
        return None if start is None or end is None else text[start:end] or None

    def words(self, of: str) -> str:
        first, last = the(self.index, noun(self.pattern)), the(self.end_index, noun(self.end_pattern))
        return f"{of} from the {self.side} of {first} to the {self.end_side} of {last}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        first = dice.mark(text, start)
        last = first and dice.mark(text, end)
        return cls(*first, *last) if first and last else None


class GetToken(Operation):
    kind: Kind
    index: int
    role, base_price, domains = "selector", 0.4, ((TYPE, INDEX),)

    def __call__(self, text: str) -> str | None:
        return patterns.nth(patterns.tokens(self.kind, text), self.index)

    def words(self, of: str) -> str:
        return f"{the(self.index, self.kind.noun)} of {of}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        if isinstance(kind := dice.pattern_at(text[start]), Kind):
            spans = patterns.spans(kind, text)
            for place, span in enumerate(spans):
                if span[0] <= start and end <= span[1]:
                    return cls(kind, dice.index(place, len(spans)))
        return None


class GetUpto(Operation):
    """To the end of the first match."""

    pattern: Pattern
    role, base_price, domains = "selector", 3.0, ((_PAPER_PATTERN,),)

    def __call__(self, text: str) -> str | None:
        end = patterns.position(text, self.pattern, 1, "end")
        return None if end is None else text[:end]

    def words(self, of: str) -> str:
        return f"{of} up to and including {the(1, noun(self.pattern))}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls(dice.pattern_at(text[end - 1]))


class GetFrom(Operation):
    """From the end of the last match."""

    pattern: Pattern
    role, base_price, domains = "selector", 3.0, ((_PAPER_PATTERN,),)

    def __call__(self, text: str) -> str | None:
        start = patterns.position(text, self.pattern, -1, "end")
        return None if start is None else text[start:] or None

    def words(self, of: str) -> str:
        return f"what follows {the(-1, noun(self.pattern))} in {of}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        return cls(dice.pattern_at(text[start - 1])) if start else None


class GetFirst(Operation):
    """With nothing between the tokens. It needs that many."""

    kind: Kind
    count: int
    role, base_price = "change", 3.5
    domains = ((_PAPER_TYPE, Domain("count", range(1, 6), lambda count: 2.0 * (count == 1), is_count)),)

    def __call__(self, text: str) -> str | None:
        found = patterns.tokens(self.kind, text)
        return "".join(found[: self.count]) if len(found) >= self.count else None

    def words(self, of: str) -> str:
        return f"the first {self.count} of every {self.kind.noun} of {of}, run together"


class GetAll(Operation):
    """With nothing between the tokens."""

    kind: Kind
    role, base_price, domains = "change", 2.2, ((TYPE,),)

    def __call__(self, text: str) -> str | None:
        return "".join(patterns.tokens(self.kind, text)) or None

    def words(self, of: str) -> str:
        return f"every {self.kind.noun} of {of}, run together"


_WORD = re.compile(r"[^\W_][\w\u0300-\u036f]*?(?:['\u2019][^\W_]+)*(?![^\W_]|[\u0300-\u036f])")


def _proper(match: re.Match[str]) -> str:
    """O'Brien and D'Arcy, but Don't and Ada's."""
    word = match[0].capitalize()
    return word[:2] + word[2:].capitalize() if len(word) > 3 and word[0] in "ODL" and word[1] in "'\u2019" else word


_MINOR = re.compile(r"(?<=[^\s:] )(?:A|An|And|As|At|But|By|De|Del|Der|For|In|Of|On|Or|The|To|Van|Von)(?= )")


def _headline(text: str) -> str:
    return _MINOR.sub(lambda match: match[0].lower(), _WORD.sub(_proper, text))


CASES = {
    "upper": (str.upper, "in capitals", 0.0),
    "lower": (str.lower, "in small letters", 0.0),
    "proper": (lambda text: _WORD.sub(_proper, text), "with each word capitalised", 0.1),
    "sentence": (str.capitalize, "with only its first letter a capital", 1.6),
    "spaced": (lambda text: " ".join(map(str.capitalize, text.split(" "))), "capitalised after each space", 2.6),
    "title": (str.title, "with every run of letters capitalised", 2.8),
    "initial": (lambda text: text[:1].upper() + text[1:], "with its first letter made a capital", 2.4),
    "camel": (lambda text: text[:1].lower() + text[1:], "with its first letter made small", 3.0),
    "headline": (_headline, "with all but minor words capitalised", 2.0),
    "kept": (
        lambda text: _WORD.sub(lambda word: word[0][0].upper() + word[0][1:], text),
        "with each word's first letter made a capital",
        2.4,
    ),
    "swapped": (str.swapcase, "with capitals and small letters swapped", 4.0),
}
CASE = Domain("case", tuple(CASES)[:8], lambda case: CASES[case][2], tuple(CASES).__contains__)


class ToCase(Operation):
    case: str
    role, base_price, domains = "change", 1.2, ((CASE,),)

    def __call__(self, text: str) -> str:
        return CASES[self.case][0](text)

    def words(self, of: str) -> str:
        return f"{of}, {CASES[self.case][1]}"


class Replace(Operation):
    old: str
    new: str
    role, base_price, domains = "change", 1.6, ((DELIMITER,), (_REPLACEMENT,))

    def __call__(self, text: str) -> str:
        return text.replace(self.old, self.new)

    def words(self, of: str) -> str:
        change = f"replaced by {quoted(self.new)}" if self.new else "removed"
        return f"{of}, with every {quoted(self.old)} {change}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        present = [char for char in text if not char.isalnum()]
        return cls(dice.pick(present), dice.value(_REPLACEMENT)) if present else None


class Trim(Operation):
    role, base_price = "change", 1.5

    def __call__(self, text: str) -> str:
        return text.strip()

    def words(self, of: str) -> str:
        return f"{of}, without spaces at its ends"
