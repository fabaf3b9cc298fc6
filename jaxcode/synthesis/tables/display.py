"""A workbook's numbers and dates as a spreadsheet shows them, and back."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from jaxcode.synthesis.language import moments
from jaxcode.synthesis.language.dates import DatePart, passed
from jaxcode.synthesis.language.moments import Moment
from jaxcode.synthesis.language.numbers import Decimals, ReadNumber, Style, plain

_LITERAL = r'"[^"]*"|\\.|_.|\*.|\[[^\]]*\]'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*")
_OF_DATE = re.compile(rf"{_LITERAL}|AM/PM|y+|m+|d+|h+|s+|\.0+|.", re.IGNORECASE)
_OF_NUMBER = re.compile(rf"{_LITERAL}|General|E[+-]0+|.", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARISONS = {"<=": le, ">=": ge, "<>": ne, "<": lt, ">": gt, "=": eq}
# What the two built-in formats that follow the reader's region show in the United States.
_REGIONAL = {"mm-dd-yy": "m/d/yyyy", "m/d/yy h:mm": "m/d/yyyy h:mm"}
_FIELDS = {"y": "yy", "yyy": "yyyy", "m": "M", "mm": "MM", "mmm": "MMM", "mmmm": "MMMM", "mmmmm": "MMM", "am/pm": "A"}


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _date(value: Any, form: str) -> str:
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date(1900, 1, 1), value)
    elif not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    moment = passed(Moment.at(value + datetime.timedelta(microseconds=500_000 * (value.year < 9999)))) or ""
    tokens = _OF_DATE.findall(_SECTION.findall(_REGIONAL.get(form, form))[0])
    codes = [
        (place, token.lower())
        for place, token in enumerate(tokens)
        if token[0].lower() in "ymdhs" or token.lower() == "am/pm"
    ]
    texts = list(map(_literal, tokens))
    for order, (place, code) in enumerate(codes):
        before, after = (
            "".join(each[0] for _, each in part)
            for part in (codes[max(0, order - 1) : order], codes[order + 1 : order + 2])
        )
        field = _FIELDS.get(code, code[:4] if code[0] in "yd" else code[:2])
        if code in ("m", "mm") and (before == "h" or after == "s"):
            field = code
        elif code[0] == "h" and not any(each == "am/pm" for _, each in codes):
            field = field.upper()
        texts[place] = DatePart(field if code[0] != "m" or len(code) < 6 else "MMMM", "en")(moment) or ""
    return "".join(texts)


def _section(value: Decimal, form: str) -> tuple[str, str]:
    """The part of a format that is for the value, and the minus if that part doesn't stand for it."""
    sections = [match[0] for match in _SECTION.finditer(form) if match[0]] or ["General"]
    if _CONDITION.search(form):
        tests = ((each, _CONDITION.search(each)) for each in sections)
        holding = (each for each, test in tests if not test or _COMPARISONS[test[1]](value, Decimal(test[2])))
        return next(holding, "General"), "-" * (value < 0)
    place = 1 if value < 0 and len(sections) > 1 else 2 if not value and len(sections) > 2 else 0
    return sections[place], "-" * (value < 0 and not place)


def _number(value: Decimal, form: str) -> str:
    section, sign = _section(value, form)
    value, tokens = abs(value), _OF_NUMBER.findall(section)
    if "@" in tokens or ("?" in tokens and "/" in tokens):
        return sign + plain(value)
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, after = (
        [n for n in part if tokens[n] in ("0", "#", "?")] for part in (range(point), range(point, len(tokens)))
    )
    commas = [n for n, token in enumerate(tokens) if token == "," and whole and n > whole[0]]
    value = value * 100 ** tokens.count("%") / 1000 ** sum(n > (whole + after)[-1] for n in commas)
    texts = [
        "" if n in commas else plain(value) if x.lower() == "general" else _literal(x) for n, x in enumerate(tokens)
    ]
    if exponent := next((n for n, token in enumerate(tokens) if token[:2].upper() in ("E+", "E-")), 0):
        power = value.adjusted() if value else 0
        value, texts[exponent] = value.scaleb(-power), f"E{power:+0{len(tokens[exponent]) - 1}}"
    digits, _, decimals = (Decimals(len(after))(plain(value)) or plain(value)).partition(".")
    decimals = decimals.rstrip("0").ljust(sum(tokens[n] == "0" for n in after), "0")
    digits = digits.lstrip("0").zfill(sum(tokens[n] == "0" for n in whole))
    for order, place in enumerate(after):
        texts[place] = decimals[order : order + 1]
    if any(place < whole[-1] for place in commas):
        digits = Style("1,234.5")(digits) or digits
    for place in reversed(whole):  # the first takes all the digits that are left
        digits, texts[place] = ("", digits) if place == whole[0] else (digits[:-1], digits[-1:])
    return (sign + "".join(texts)).strip()


def shown(value: Any, form: str | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in (form or "s"))
    if isinstance(value, datetime.date | datetime.time):
        return _date(value, form or "yyyy-mm-dd")
    return _number(Decimal(f"{value:.15g}"), form or "General")


def _readings(text: str, like: Any, form: str) -> Iterator[Any]:
    if isinstance(like, bool):
        yield text == "TRUE"
    elif isinstance(like, datetime.timedelta):
        if re.fullmatch("[0-9]{1,6}(:[0-9]{2}){1,2}", text):
            yield datetime.timedelta(
                **dict(zip(("hours", "minutes", "seconds"), map(int, text.split(":")), strict=False))
            )
    elif isinstance(like, datetime.date | datetime.time):
        for moment in filter(None, (moments.read(text, order) for order in ("mdy", "dmy", "ymd"))):
            if isinstance(like, datetime.time) and moment.second is not None:
                yield (datetime.datetime.min + datetime.timedelta(seconds=moment.second)).time()
            elif when := moment._replace(day=moment.day or 1).when():
                yield when
    else:
        digits = re.sub("[^0-9]", "", text)[:20] or None
        for number in filter(None, (ReadNumber("1,234.5", 1)(text), digits)):
            yield from (float(Decimal(number) / divisor) for divisor in (1, 100))


def value_of(text: str, like: Any, form: str) -> Any:
    """A value of the type of `like` that the format shows as the text, or None."""
    return next((value for value in _readings(text, like, form) if shown(value, form) == text), None)
