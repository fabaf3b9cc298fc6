"""Conversions between codes, and between codes and names."""

import base64
import functools
import html
import re
import urllib.parse
from collections.abc import Callable, Iterable
from fractions import Fraction

from jaxcode.synthesis.language import moments
from jaxcode.synthesis.language.operation import Operation, choices, ordinal

_STATES = """AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,DE Delaware,
DC District of Columbia,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,KY Kentucky,
LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,MO Missouri,MT Montana,
NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,NC North Carolina,ND North Dakota,
OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,PR Puerto Rico,RI Rhode Island,SC South Carolina,SD South Dakota,
TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia,WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming,
AB Alberta,BC British Columbia,MB Manitoba,NB New Brunswick,NL Newfoundland and Labrador,NS Nova Scotia,ON Ontario,
PE Prince Edward Island,QC Quebec,SK Saskatchewan,NT Northwest Territories,NU Nunavut,YT Yukon"""
_STREETS = """St Street,Ave Avenue,Rd Road,Blvd Boulevard,Dr Drive,Ln Lane,Ct Court,Pl Place,Sq Square,Hwy Highway,
Pkwy Parkway,Ter Terrace,Cir Circle,Trl Trail"""
_ROMAN = dict(
    zip("M CM D CD C XC L XL X IX V IV I".split(), (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), strict=True)
)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_LARGE = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_BASES = {"hexadecimal": ("X", 16), "binary": ("b", 2), "octal": ("o", 8)}

type Conversion = Callable[[str], str | None]


def _pairs(text: str) -> list[tuple[str, str]]:
    return [(entry.split()[0], entry.split(maxsplit=1)[1]) for entry in text.split(",")]


def _locale(names: str) -> Iterable[tuple[str, str]]:
    import babel

    return ((code, name) for code, name in getattr(babel.Locale("en"), names).items() if code.isalpha())


def _roman(number: int) -> str:
    symbol = next((symbol for symbol, value in _ROMAN.items() if value <= number), "")
    return symbol and symbol + _roman(number - _ROMAN[symbol])


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def _spelled(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10 - 2] + f"-{_SMALL[number % 10]}" * (number % 10 > 0)
    name, size = next((name, size) for name, size in _LARGE.items() if size <= number)
    return f"{_spelled(number // size)} {name}" + (f" {_spelled(number % size)}" if number % size else "")


def _unspelled(text: str) -> str | None:
    total = part = 0
    for word in (words := [word for word in re.findall("[^ ,-]+", text.lower()[:300]) if word != "and"]):
        if word in _SMALL or word in _TENS:
            part += _SMALL.index(word) if word in _SMALL else 20 + 10 * _TENS.index(word)
        elif word == "hundred":
            part *= 100
        elif word in _LARGE:
            total, part = total + part * _LARGE[word], 0
        else:
            return None
    return str(total + part) if words else None


def _whole(write: Callable[[int], str | None]) -> Conversion:
    return lambda text: write(int(text)) if re.fullmatch("[0-9]{1,15}", text) else None


def _both_ways(name: str, code: str, pairs: Callable[[], Iterable[tuple[str, str]]]) -> dict[str, Conversion]:
    @functools.cache
    def table(way: int) -> dict[str, str]:
        return {pair[way].casefold(): pair[1 - way] for pair in pairs()}

    def look_up(way: int) -> Conversion:
        return lambda text: None if len(text) > 50 else table(way).get(text.removesuffix(".").casefold())

    return {f"{code} to {name}": look_up(0), f"{name} to {code}": look_up(1)}


def _unroman(text: str) -> str | None:
    number = sum(_ROMAN[symbol] for symbol in re.findall("|".join(_ROMAN), text.upper()[:16]))
    return str(number) if text and _roman(number) == text.upper() else None


def _unletters(text: str) -> str | None:
    if not re.fullmatch("[A-Za-z]{1,3}", text):
        return None
    return str(functools.reduce(lambda total, char: 26 * total + ord(char) - 64, text.upper(), 0))


def _base(name: str, spec: str, base: int) -> dict[str, Conversion]:
    return {
        f"decimal to {name}": _whole(lambda number: format(number, spec)),
        f"{name} to decimal": lambda text: str(int(text.removeprefix("#"), base)) if len(text) <= 64 else None,
    }


def _channels(text: str) -> str | None:
    match = re.fullmatch("#?([0-9A-Fa-f]{6})", text)
    return match and ",".join(map(str, bytes.fromhex(match[1])))


def _colour(text: str) -> str | None:
    channels = re.findall("[0-9]+", text[:100])
    return bytes(map(int, channels)).hex().upper() if len(channels) == 3 else None


def _fraction(text: str) -> str | None:
    return str(Fraction(text).limit_denominator(1000)) if re.fullmatch(r"-?[0-9]{0,15}\.?[0-9]{1,15}", text) else None


def _weekdays() -> Iterable[tuple[str, str]]:
    return zip(moments.names("day", "abbreviated", "en"), moments.names("day", "wide", "en"), strict=True)


CONVERSIONS: dict[str, Conversion] = {
    **_both_ways("state", "postal code", lambda: _pairs(_STATES)),
    **_both_ways("kind of street", "abbreviation", lambda: _pairs(_STREETS)),
    **_both_ways("country", "ISO code", lambda: _locale("territories")),
    **_both_ways("language", "ISO code", lambda: (pair for pair in _locale("languages") if len(pair[0]) == 2)),
    **_both_ways("currency", "ISO code", lambda: _locale("currencies")),
    **_both_ways("weekday", "abbreviation", _weekdays),
    "number to Roman numerals": _whole(lambda number: _roman(number) if 0 < number < 4000 else None),
    "Roman numerals to number": _unroman,
    "number to column letters": _whole(lambda number: _letters(number) or None),
    "column letters to number": _unletters,
    **{name: each for base, row in _BASES.items() for name, each in _base(base, *row).items()},
    "hexadecimal colour to red, green and blue": _channels,
    "red, green and blue to hexadecimal colour": _colour,
    "decimal to fraction": _fraction,
    "number to words": _whole(_spelled),
    "words to number": _unspelled,
    "number to ordinal": _whole(ordinal),
    "seconds to h:mm:ss": _whole(lambda count: f"{count // 3600}:{count // 60 % 60:02}:{count % 60:02}"),
    "seconds to hh:mm:ss": _whole(lambda count: f"{count // 3600:02}:{count // 60 % 60:02}:{count % 60:02}"),
    "minutes to h:mm": _whole(lambda count: f"{count // 60}:{count % 60:02}"),
    "character to code point": lambda text: str(ord(text)) if len(text) == 1 else None,
    "code point to character": lambda text: chr(int(text)) if text.isdecimal() and 31 < int(text) < 0xD800 else None,
    "text to its length": lambda text: str(len(text)),
    "text to percent-encoding": lambda text: urllib.parse.quote(text, safe=""),
    "percent-encoding to text": urllib.parse.unquote,
    "text to HTML": html.escape,
    "HTML to text": html.unescape,
    "text to base 64": lambda text: base64.b64encode(text.encode()).decode(),
    "base 64 to text": lambda text: base64.b64decode(text, validate=True).decode(),
}


class Convert(Operation):
    way: str
    role, base_price, sampled = "change", 4.0, False
    domains = ((choices("conversion", dict.fromkeys(CONVERSIONS, 0.0)),),)

    def __call__(self, text: str) -> str | None:
        try:
            return CONVERSIONS[self.way](text.strip())
        except ValueError:
            return None

    def words(self, of: str) -> str:
        return f"{of}, converted from {self.way}"
