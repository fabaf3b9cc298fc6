"""Input columns. A shape is drawn first, as a run of fields and fixed text, and is then filled in for every row."""

import datetime
import functools
import re
import string
from collections.abc import Callable
from typing import NamedTuple

from jaxcode.synthesis.language.operation import Dice
from jaxcode.synthesis.language.patterns import PAPER_DELIMITERS

_ONSETS = "b c d f g h j k l m n p r s t v w z b d l m n r s t br ch cl gr sh st th tr".split()
_VOWELS = "a e i o u a e i o y ai ea ie ou".split()
_CODAS = ["", "", "", "", *"n r l s t m ck ng rd ll".split()]
_POOL = 400  # values of each field


def _word(dice: Dice) -> str:
    syllables = (dice.pick(_ONSETS) + dice.pick(_VOWELS) for _ in range(dice.pick((1, 1, 2, 2, 2, 3))))
    return "".join(syllables)[dice.chance(0.2) :] + dice.pick(_CODAS)


def _name(dice: Dice) -> str:
    return _word(dice).capitalize()


def _family(dice: Dice) -> str:
    return (dice.pick(("O'", "Mc", f"{_name(dice)}-", f"{_name(dice)}-")) if dice.chance(0.1) else "") + _name(dice)


def _chars(alphabet: str, least: int, most: int) -> Callable[[Dice], str]:
    return lambda dice: "".join(dice.choices(alphabet, k=dice.randint(least, most)))


def _run(make: Callable[[Dice], str], counts: tuple[int, ...], between: str = " ") -> Callable[[Dice], str]:
    return lambda dice: between.join(make(dice) for _ in range(dice.pick(counts)))


def _one_of(values: str) -> Callable[[Dice], str]:
    return lambda dice: dice.pick(values.split("|"))


def _number(spec: str, most: float, signed: bool = False) -> Callable[[Dice], str]:
    return lambda dice: format(10 ** dice.uniform(0, most) * (-1 if signed and dice.chance(0.3) else 1), spec)


def _date(form: str) -> Callable[[Dice], str]:
    """A field after ~ has no leading zero."""

    def make(dice: Dice) -> str:
        when = datetime.datetime(1950, 1, 1) + datetime.timedelta(seconds=dice.randrange(3_000_000_000))
        return re.sub("~0?", "", when.strftime(form))

    return make


_UPPER, _LOWER, _DIGITS = string.ascii_uppercase, string.ascii_lowercase, string.digits
# For each way to write a date or a time, how it is read.
READINGS = {
    **dict.fromkeys(("%m/%d/%Y", "~%m/~%d/%Y", "~%m/~%d/%y", "%m-%d-%Y", "%B ~%d, %Y", "%b ~%d %Y", "%m%d%Y"), "mdy"),
    **dict.fromkeys(("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M"), "mdy"),
    **dict.fromkeys(("~%m/~%d/%Y ~%H:%M", "%H:%M", "~%H:%M:%S", "~%I:%M %p", "~%I:%M%p", "~%I:%M:%S %p"), "mdy"),
    **dict.fromkeys(("~%d %B %Y", "%d-%b-%Y", "~%d %b %Y", "%d %b %Y %H:%M"), "mdy"),
    **dict.fromkeys(("%d/%m/%Y", "~%d.~%m.%Y", "%d.%m.%y", "%d-%m-%Y", "%d/%m/%Y %H:%M"), "dmy"),
}
_RANDOM = ("uppers", "lowers", "proper", "letters", "digits", "alphanum", "any")
_FIELDS: dict[str, Callable[[Dice], str]] = {
    "word": _word,
    "words": _run(_word, (1, 2, 2, 3)),
    "name": _name,
    "names": _run(_name, (1, 1, 2, 2, 3)),
    "family": _family,
    "title": lambda dice: _run(lambda _: dice.pick((_name, _name, _word))(dice), (1, 2, 3))(dice) + " " + _name(dice),
    "camel": _run(_name, (2, 2, 3), ""),
    "folders": _run(_word, (1, 2, 3), "/"),
    "initial": _chars(_UPPER, 1, 1),
    "caps2": _chars(_UPPER, 2, 2),
    "caps": _chars(_UPPER, 2, 5),
    "code": _chars(_UPPER + _DIGITS * 3, 3, 7),
    "hex": _chars("abcdef" + _DIGITS, 6, 6),
    "user": lambda dice: _word(dice) + dice.pick(("", "", str(dice.randrange(100)), "_" + _word(dice))),
    **{f"digits{count}": _chars(_DIGITS, count, count) for count in (1, 2, 3, 4, 5)},
    "year": lambda dice: str(dice.randint(1890, 2040)),
    "small": _number(".0f", 2.2),
    "integer": _number(".0f", 5),
    "grouped": _number(",.0f", 7),
    "money": _number(",.2f", 5),
    "decimal": lambda dice: _number(f".{dice.randint(1, 4)}f", 3, signed=True)(dice),
    "comma": lambda dice: _number(",.2f", 5)(dice).translate({44: ".", 46: ","}),
    "street": _one_of("St|Ave|Road|Rd.|Lane|Drive|Way|Square"),
    "suffix": _one_of("com|org|net|io|co.uk|de|com|edu"),
    "extension": _one_of("txt|pdf|csv|png|html|docx|py|md"),
    "unit": _one_of("kg|g|ml|cm|m|lb|oz|GB|MB"),
    "honorific": _one_of("Mr|Mrs|Ms|Dr|Prof"),
    "month": _date("%B"),
    **{form: _date(form) for form in READINGS},
    # Present in only some rows.
    "?middle": lambda dice: dice.pick((_name(dice), dice.pick(_UPPER) + ".", dice.pick(_UPPER))) + " ",
    "?honorific": _one_of("Mr. |Mrs. |Dr. |Ms "),
    "?junior": _one_of(" Jr.|, Jr.| III| PhD"),
    "?extension": lambda dice: f" x{dice.randrange(1000)}",
    "?note": lambda dice: f" ({_word(dice)})",
    "?www": _one_of("www."),
    "?space": _one_of(" |  "),
    "?token": lambda dice: dice.pick(PAPER_DELIMITERS) + _FIELDS["any"](dice),
    # The paper's random strings.
    "uppers": _chars(_UPPER, 1, 5),
    "lowers": _chars(_LOWER, 1, 6),
    "proper": lambda dice: _chars(_LOWER, 2, 5)(dice).capitalize(),
    "letters": _chars(string.ascii_letters, 1, 6),
    "digits": _chars(_DIGITS, 1, 4),
    "alphanum": _chars(string.ascii_letters + _DIGITS * 2, 1, 5),
    "any": lambda dice: _FIELDS[dice.pick(_RANDOM[:-1])](dice),
    "delimiter": lambda dice: dice.pick((*PAPER_DELIMITERS, *" " * 10)),
}
# How a field is read as a number.
NOTATIONS = dict.fromkeys(("small", "integer", "grouped", "money", "decimal"), "1,234.5") | {"comma": "1.234,5"}

_PARTS = (
    *["{name} {?middle}{family}"] * 3,
    *"{?honorific}{name} {family}{?junior}|{family}, {name}|{honorific}. {name} {family}|{name} {initial}. {family}"
    "|{name}|{name}|{names}|{names}|{names}|{word}|{word}|{words}|{words}|{title}|{title}|{names}{?note}|{camel}"
    "|{small} {names} {street}|{names}, {caps2} {digits5}|{names} {small}|{caps2}{digits1} {digits1}{caps2}"
    "|({digits3}) {digits3}-{digits4}|{digits3}-{digits3}-{digits4}{?extension}|+{digits2} {digits3} {digits4}"
    "|{digits3}.{digits3}.{digits4}|{digits3}{digits2}{digits4}|{digits4} {digits4} {digits4}"
    "|{caps}-{integer}|{caps2}{digits4}|{code}|{caps}|{caps}_{code}_{small}|{name}{small}|#{hex}|{small}{initial}"
    "|{word}.{word}@{word}.{suffix}|{user}@{word}.{suffix}|@{user}|https://{?www}{word}.{suffix}/{folders}"
    "|{?www}{word}.{suffix}|/{folders}/{user}.{extension}|C:\\{name}\\{word}.{extension}|{user}.{extension}"
    "|v{digits1}.{small}.{small}|{small}.{small}.{small}.{small}|{small}-{small}|{small}{unit}|{decimal} {unit}"
    "|{small}|{integer}|{integer}|{grouped}|{decimal}|{decimal}|${money}|{money}|{comma}|{small}%|{year}|{year}"
    "|{digits5}|{year}-{year}|{small} {month}|{month} {year}".split("|"),
    *["{date}"] * 8,
)
_BETWEEN = (*[" "] * 9, *[", "] * 6, ",", ",", ";", "; ", " - ", "-", "|", " | ", "/", "_", ": ", ". ", " {?space}")
_AROUND = (
    "(*)",
    "(*)",
    "(*)",
    "[*]",
    '"*"',
    '"*"',
    "'*'",
    "<*>",
    "<@>*</@>",
    "@: *",
    "@: *",
    "@=*",
    "@ *",
    "* @",
    '@="*"',
)
_CASES: tuple[Callable[[str], str] | None, ...] = (*[None] * 14, str.lower, str.lower, str.upper)


class Part(NamedTuple):
    field: str  # empty for fixed text; starts with ? where only some rows have it
    values: list[str]  # by row


class Cells:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.pool = functools.cache(lambda field: [_FIELDS[field](dice) for _ in range(_POOL)])

    def _real_shape(self, most: int) -> str:
        dice, shape = self.dice, ""
        between = dice.pick(_BETWEEN)
        for number in range(min(most, dice.pick((1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5)))):
            part = dice.pick(_PARTS).replace("{date}", f"{{{dice.pick(list(READINGS))}}}")
            if dice.chance(0.2):
                part = dice.pick(_AROUND).replace("@", dice.pick((_word, _name))(dice)).replace("*", part)
            shape += (between if dice.chance(0.6) else dice.pick(_BETWEEN)) * (number > 0) + part
        return f"{{?space}}{shape}{{?space}}" if dice.chance(0.02) else shape

    def _random_shape(self, most: int) -> str:
        dice, parts = self.dice, []
        for _ in range(dice.randint(1, 2 * most - 2)):
            delimiter = dice.pick(self.pool("delimiter")).replace("{", "(").replace("}", ")")
            parts += [f"{{{dice.pick(_RANDOM)}}}", dice.pick((delimiter, delimiter, "{delimiter}", "{?token} ", ""))]
        return "".join(parts[:-1])

    def column(self, rows: int, real: bool, short: bool) -> list[Part]:
        """Shaped like a real one, or made of the paper's random tokens."""
        dice, parts = self.dice, []
        shape = self._real_shape(1 if short else 5) if real else self._random_shape(2 if short else 5)
        case = dice.pick(_CASES) if real else None
        for number, text in enumerate(re.split(r"\{([^{}]+)\}", shape)):
            if number % 2 == 0:
                parts += [Part("", [text] * rows)] if text else []
            elif not text.startswith("?"):
                parts.append(Part(text, dice.choices(self.pool(text), k=rows)))
            elif dice.chance(0.6):
                parts.append(Part(text, [x * dice.chance(0.35) for x in dice.choices(self.pool(text), k=rows)]))
        return [Part(field, list(map(case, values))) for field, values in parts] if case else parts
