"""Finding a date or a time in a text, however people write it."""

import datetime
import functools
import re
from typing import NamedTuple

LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_CENTURY_TURNS = 50  # 49 is 2049, and 50 is 1950
EPOCHS = {"unix": (datetime.datetime(1970, 1, 1), 1), "serial": (datetime.datetime(1899, 12, 30), 86_400)}

_TIME = re.compile(
    r"(?<![0-9])(?:([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)?(?![0-9])(?:\s*([ap])\.?m\b\.?)?"
    r"|([0-9]{1,2})(?:\.([0-9]{2}))?\s*([ap])\.?m\b\.?)",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"\s*([0-9]{1,2}?)(?:[.h ]?([0-9]{2})(?:[. ]?([0-9]{2}))??)??\s*")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_GAP = r"[\s.,/'_-]{0,3}"
_BEFORE = re.compile(rf"(?<![0-9])([0-9]{{1,2}}|[0-9]{{4}})(?:st|nd|rd|th|er|º)?{_GAP}(?:of |de )?$", re.IGNORECASE)
_AFTER = re.compile(
    rf"{_GAP}(?:the |de )?([0-9]{{4}}|[0-9]{{1,2}})(?![0-9])(?:st|nd|rd|th)?"
    rf"(?:{_GAP}([0-9]{{4}}|[0-9]{{2}})(?![0-9]))?",
    re.IGNORECASE,
)
_THREE = re.compile(
    r"(?<![0-9])(?=([0-9]{4}|[0-9]{1,2})(?:(\s?[-/._,\\]{1,2}\s?|\s)([0-9]{1,2})\2|[年년]\s?([0-9]{1,2})[月월]\s?)"
    r"([0-9]{4}|[0-9]{1,2})(?![0-9]))"
)
_COMPACT = re.compile(r"(?<![0-9])(?:([0-9]{8})(?:[T_ -]?([0-9]{4}(?:[0-9]{2})?))?|([0-9]{6}))(?![0-9])")
_TWO = re.compile(r"\s*([0-9]{1,4})([-/. ]?)([0-9]{1,4})\.?\s*")
_YEAR = re.compile(r"(?<![0-9+-])[12][0-9]{3}(?![0-9])")


class Moment(NamedTuple):
    """What the text doesn't give is None."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    second: int | None = None  # of the day

    @classmethod
    def at(cls, when: datetime.datetime) -> "Moment":
        return cls(when.year, when.month, when.day, when.hour * 3600 + when.minute * 60 + when.second)

    def when(self) -> datetime.datetime | None:
        if self.year is None or self.month is None or self.day is None:
            return None
        return datetime.datetime(self.year, self.month, self.day) + datetime.timedelta(seconds=self.second or 0)

    def is_real(self) -> bool:
        try:
            datetime.date(*(usual if own is None else own for own, usual in zip(self, (2000, 1, 1), strict=False)))
        except ValueError:
            return False
        return 0 <= (self.second or 0) < 86_400


@functools.cache
def names(unit: str, width: str, language: str) -> list[str]:
    """Of each "month" or "day", "wide" or "abbreviated"."""
    if language == "en":  # loading a locale would slow the commonest case
        return [name if width == "wide" else name[:3] for name in (_MONTHS if unit == "month" else _DAYS)]
    from babel import dates

    found = (dates.get_month_names if unit == "month" else dates.get_day_names)(width, locale=language)  # type: ignore[arg-type]
    return [found[key].rstrip(".") for key in sorted(found)]


@functools.cache
def _month_numbers(languages: tuple[str, ...]) -> dict[str, int]:
    lists = (names("month", width, language) for language in languages for width in ("wide", "abbreviated"))
    return {"sept": 9} | {name.casefold(): number for own in lists for number, name in enumerate(own, 1)}


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) > 2 else 2000 if int(digits) < _CENTURY_TURNS else 1900)


def _second(hour: str, minute: str | None, second: str | None, half: str | None = None) -> int:
    """-1 for a time that no clock shows."""
    hours, minutes, seconds = int(hour), int(minute or 0), int(second or 0)
    if half and hours <= 12:
        hours = hours % 12 + 12 * (half in "pP")
    return hours * 3600 + minutes * 60 + seconds if minutes < 60 and seconds < 60 else -1


def _ordered(parts: tuple[str, ...], order: str) -> Moment | None:
    order = order if len(parts[0]) < 4 or order[0] == "y" else "ymd"
    own = dict(zip(order, parts, strict=True))
    moment = Moment(_year(own["y"]), int(own["m"]), int(own["d"]))
    return moment if len(own["y"]) > 1 and moment.is_real() else None


def _named(text: str, order: str, languages: tuple[str, ...]) -> Moment | None:
    for word in _LETTERS.finditer(text):
        if (month := _month_numbers(languages).get(word[0].casefold())) is None:
            continue
        before, after = _BEFORE.search(text, max(0, word.start() - 12), word.start()), _AFTER.match(text, word.end())
        if before and after and len(after[2] or "") < 4 + (len(after[1]) == 4):
            numbers = [before[1], after[1]]
        elif match := after or before:
            numbers = list(filter(None, match.groups()))
        elif word[0] == text.strip(" ."):
            return Moment(month=month)
        else:
            continue
        if len(numbers) == 2:
            year, day = numbers if len(numbers[0]) == 4 or (order[0] == "y" and len(numbers[1]) < 4) else numbers[::-1]
            return Moment(_year(year), month, int(day))
        if int(numbers[0]) > 31 or (order[0] == "y" and len(numbers[0]) > 1):
            return Moment(_year(numbers[0]), month)
        later = _YEAR.search(text, word.end())
        return Moment(int(later[0]) if later else None, month, int(numbers[0]))
    return None


def _compact(match: re.Match[str], order: str) -> Moment | None:
    digits, time = match[1] or match[3], match[2]
    for each in (order, "ymd") if match[1] else (order,):
        first = len(digits) - 4 if each[0] == "y" else 2
        moment = _ordered((digits[:first], digits[first : first + 2], digits[first + 2 :]), each)
        if moment and 1500 < (moment.year or 0) < 2500:
            return moment._replace(second=_second(time[:2], time[2:4], time[4:])) if time else moment
    return None


def _partial(text: str, order: str) -> Moment | None:
    """A year alone, with its month or with its day's number; or a day and a month."""
    if _YEAR.fullmatch(text.strip()):
        return Moment(int(text))
    if not (match := _TWO.fullmatch(text)) or not match[2]:
        return None
    first, between, second = match.groups()
    if len(first) == 4 and (len(second) == 3 or between == " "):
        if not (0 < int(first) < 9999 and 0 < int(second) <= 366):
            return None
        day = datetime.datetime(int(first), 1, 1) + datetime.timedelta(int(second) - 1)
        return Moment(day.year, day.month, day.day) if day.year == int(first) else None
    if len(first) == 4 or len(second) == 4:
        return Moment(*((int(first), int(second)) if len(first) == 4 else (int(second), int(first))))
    own = dict(zip(order.replace("y", ""), (int(first), int(second)), strict=True))
    return Moment(None, own["m"], own["d"]) if between != "." or text.rstrip().endswith(".") else None


def _date(text: str, order: str) -> Moment | None:
    """A date that can't be one in this order is never read in another."""
    if moment := _named(text, order, ("en",)):
        return moment
    if three := _THREE.search(text):
        return _ordered((three[1], three[3] or three[4], three[5]), order) or Moment(second=-1)
    if compact := _COMPACT.search(text):
        return _compact(compact, order)
    if _LETTERS.search(text) and (_YEAR.search(text) or text.strip().isalpha()):
        return _named(text, order, LANGUAGES)
    return _partial(text, order)


def _counted(text: str, reading: str) -> Moment | None:
    if not re.fullmatch(r"[0-9]{1,13}(\.[0-9]{1,15})?", text):
        return None
    if reading == "month":
        return Moment(month=int(text)) if len(text) <= 2 else None
    epoch, seconds = EPOCHS[reading]
    count = float(text) * seconds / (1000 if reading == "unix" and float(text) > 1e11 else 1)
    return Moment.at(epoch + datetime.timedelta(seconds=round(count))) if 1e7 < count < 1e11 else None


def read(text: str, reading: str) -> Moment | None:
    """`reading` is the order of day, month and year; "clock", for a time without a colon; "month"; or an epoch."""
    if reading == "clock" and (clock := _CLOCK.fullmatch(text)):
        moment: Moment | None = Moment(second=_second(*clock.groups()))
    elif reading == "month" or reading in EPOCHS:
        moment = _counted(text.strip(), reading)
    elif time := _TIME.search(text):
        second = _second(*time.groups()[:4]) if time[1] else _second(time[5], time[6], None, time[7])
        moment = (reading != "clock" and _date(_TIME.sub(" ", text), reading)) or Moment()
        moment = moment._replace(second=moment.second or second)
    else:
        moment = None if reading == "clock" else _date(text, reading)
    return moment if moment and moment.is_real() else None
