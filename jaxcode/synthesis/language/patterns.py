"""What operations look for in a text: a kind of token, or literal text."""

import functools
import re
from typing import Any

import regex

PAPER_DELIMITERS = tuple("&,.?!@()[]%{}/:;$#\"' -")
DELIMITERS = (*PAPER_DELIMITERS, *"_|=<>+*\\~")
KINDS: dict[str, "Kind"] = {}


class Kind:
    """A kind of token. In its expression <U>, <L> and <A> stand for upper-case, lower-case and all letters.

    `edges` has a sample of each sort of character that a token can start or end with. `price` is in nats, as all are.
    """

    def __init__(self, name: str, expression: str, edges: str, noun: str, price: float) -> None:
        self.name, self.expression, self.edges, self.noun, self.price = name, expression, edges, noun, price
        KINDS[name] = self

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)

    def _spelled(self, upper: str, lower: str, letters: str) -> str:
        return self.expression.replace("<U>", upper).replace("<L>", lower).replace("<A>", letters)

    @functools.cached_property
    def ascii(self) -> re.Pattern[str]:
        """Twice as fast as `unicode`, and the same on ASCII."""
        return re.compile(self._spelled("A-Z", "a-z", "A-Za-z"), re.ASCII)

    @functools.cached_property
    def unicode(self) -> re.Pattern[str]:
        return regex.compile(self._spelled(r"\p{Lu}\p{Lt}", r"\p{Ll}\p{M}", r"\p{L}\p{M}"))


def _named(name: str) -> Kind:
    return KINDS[name]


NUMBER = Kind("Number", "[0-9]+", "0", "run of digits", 1.1)
WORD = Kind("Word", "[<A>]+", "Aa", "run of letters", 1.2)
ALPHANUM = Kind("Alphanum", "[<A>0-9]+", "Aa0", "run of letters and digits", 1.3)
ALL_CAPS = Kind("AllCaps", "[<U>]+", "A", "run of capitals", 2.4)
PROP_CASE = Kind("PropCase", "[<U>][<L>]+", "Aa", "capitalised word", 2.2)
LOWER = Kind("Lower", "[<L>]+", "a", "run of small letters", 2.8)
DIGIT = Kind("Digit", "[0-9]", "0", "digit", 3.0)
CHAR = Kind("Char", "[<A>0-9]", "Aa0", "letter or digit", 3.8)
PAPER_KINDS = tuple(KINDS.values())

CHUNK = Kind("Chunk", r"\S+", "Aa0.", "space-separated part", 0.8)
NAME = Kind("Name", "[<A>]+(?:['\u2019-][<A>]+)*", "Aa", "word", 0.9)
AMOUNT = Kind("Amount", "(?:(?<![<A>0-9)-])[-\u2212])?[0-9]+(?:[.,][0-9]+)*", "0", "number", 1.0)
CAPITAL = Kind("Capital", "[<U>]", "A", "capital letter", 2.4)
LETTER = Kind("Letter", "[<A>]", "Aa", "letter", 3.4)
PHRASE = Kind("Phrase", "[<A>]+(?:['\u2019 -][<A>]+)*", "Aa", "run of words", 1.8)
TITLE = Kind("Title", "[<U>][<A>]*(?:['\u2019 -][<U>][<A>]*)*", "Aa", "run of capitalised words", 2.1)
ACRONYM = Kind("Acronym", "(?<![<A>0-9])[<U>]{2,}+(?![<A>0-9])", "A", "word in capitals", 2.2)
CODE = Kind("Code", "(?<![<A>0-9])[<A>]*+[0-9][<A>0-9]*", "Aa0", "code with a digit in it", 2.2)
FOUR_DIGITS = Kind("FourDigits", "(?<![0-9])[0-9]{4}(?![0-9])", "0", "four-digit number", 2.0)
LONG_NUMBER = Kind("LongNumber", "[0-9]{5,}", "0", "number of five digits or more", 2.2)
JOINED = Kind("Joined", "(?<![0-9])[0-9]++(?:[-/:.][0-9]+)+", "0", "group of joined numbers", 2.2)
HUMP = Kind("Hump", "[<U>]+(?![<L>])|[<U>]?[<L>]+|[0-9]+", "Aa0", "camel-case part", 3.2)
SYMBOLS = Kind("Symbols", r"[^\s<A>0-9]+", ".", "run of symbols", 2.8)
SPACE = Kind("Space", r"\s+", " ", "space", 1.0)
BRACKETED = Kind("Bracketed", r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", ".", "part in brackets", 2.6)
TAG = Kind("Tag", "<[^<>]*>", ".", "tag", 2.6)
EMAIL = Kind("Email", r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+", "", "email address", 0.7)
LINK = Kind("Link", r"(?:https?://|www\.)[^\s<>\"]*[\w/]", "", "web address", 1.4)

type Pattern = Kind | str


@functools.lru_cache(4096)
def _literal(text: str) -> re.Pattern[str]:
    return re.compile(re.escape(text))


def matcher(pattern: Pattern, text: str) -> re.Pattern[str]:
    if isinstance(pattern, str):
        return _literal(pattern)
    return pattern.ascii if text.isascii() else pattern.unicode


def tokens(pattern: Pattern, text: str) -> list[str]:
    return matcher(pattern, text).findall(text)


def spans(pattern: Pattern, text: str) -> list[tuple[int, int]]:
    return [match.span() for match in matcher(pattern, text).finditer(text)]


def nth[T](items: list[T], index: int) -> T | None:
    """Counting from 1, or back from -1."""
    return items[index - (index > 0)] if abs(index) <= len(items) else None


def position(text: str, pattern: Pattern, index: int, side: str) -> int | None:
    """Of the start or the end of a match."""
    match = nth(list(matcher(pattern, text).finditer(text)), index)
    return None if match is None else match.end() if side == "end" else match.start()


def price(pattern: Pattern) -> float:
    if isinstance(pattern, Kind):
        return pattern.price
    return 0.9 + 0.25 * (len(pattern) > 1) + 0.9 * any(map(str.isalnum, pattern)) + 1.2 * pattern.isdigit()


def sort_of(char: str) -> str:
    """The sample that stands for a character in `Kind.edges`."""
    return "0" if char.isdigit() else "A" if char.isupper() else "a" if char.isalpha() else " " if char == " " else "."
