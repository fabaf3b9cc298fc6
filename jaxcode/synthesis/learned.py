"""A learned program, with the rivals that fit the examples nearly as well. Where they disagree, it is in doubt."""

import dataclasses
import os
import re
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jaxcode import files
from jaxcode.errors import InputError
from jaxcode.synthesis.language import Example, Piece, Program, Row, describe, parse, run
from jaxcode.synthesis.language.numbers import Calculate
from jaxcode.synthesis.language.program import is_constant
from jaxcode.synthesis.language.sources import Column, Columns, NumberedRow, RowNumber, Without
from jaxcode.synthesis.search.evidence import Habits, Surprise

FORMAT = 1
DISAGREE, UNLIKE, INAPPLICABLE = "programs that fit the examples disagree", "unlike any example", "no program applies"
NEAR, MOST_RIVALS = 3.0, 24  # how much dearer than the best a rival may be
CLOSE = 1.5  # an answer must be this much cheaper than any other to be sure
ROW_WEIGHTS = (0.0, 3.0, 0.4, 1.5, 0.3)  # of each kind of surprise
_SIGNS = str.maketrans(string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "0" * 10)
_SMALL_LETTERS = re.compile(r"[a\u00df-\u00f6\u00f8-\u00ff]{2,}")
_TRUSTED_AFTER, _MOST_FORMS = 24, 200_000


class Answer(NamedTuple):
    text: str | None  # the best guess
    doubt: str = ""  # why it isn't sure; empty if it is
    others: tuple[str, ...] = ()  # what equally good programs give


class Typo(NamedTuple):
    example: int  # its place among the examples, from 0
    typed: str
    expected: str | None  # what the program gives for it


class Rival(NamedTuple):
    program: Program
    price: float  # above that of the best
    habits: list[list[Habits | None]]  # of each piece of each branch

    @classmethod
    def of(cls, program: Program, price: float, examples: Sequence[Example]) -> "Rival":
        rows, habits = [row for row, output in examples if program(row) == output], []
        for branch in program.branches:
            own = [row for row in rows if Program((branch,))(row) is not None]
            rows = [row for row in rows if row not in own]
            habits.append([Habits.of(piece, own) for piece in branch])
        return cls(program, price, habits)

    def surprise(self, row: Row) -> Surprise:
        total = Surprise()
        for branch, habits in zip(self.program.branches, self.habits, strict=True):
            if len(self.habits) == 1 or Program((branch,))(row) is not None:
                for piece, own in zip(branch, habits, strict=True):
                    total = total.join(own.surprise(piece, row)) if own else total
                break
        return total


def _columns_of(piece: Piece) -> Iterable[int]:
    source = piece[0]
    if isinstance(source, Without | Calculate):
        return source.number, source.other
    if isinstance(source, Column | Columns):
        return (source.number,) if isinstance(source, Column) else source.numbers
    return () if source.role == "source" else (1,)


def columns_of(program: Program) -> set[int]:
    return {number for branch in program.branches for piece in branch for number in _columns_of(piece)}


def as_row(cells: Any) -> Row:
    """A row may be one text, and may hold numbers and missing values, as those of a data frame do."""
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        return (as_text(cells),)
    return cells if isinstance(cells, NumberedRow) else tuple(map(as_text, cells))


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or str(cell) in ("nan", "<NA>", "NaT"):
        return ""
    # One gap makes a data frame's whole numbers floats, and its dates have times.
    return str(cell).removesuffix(".0" if isinstance(cell, float) else " 00:00:00")


@dataclasses.dataclass
class Learned:
    rivals: list[Rival]  # the best first
    typos: list[Typo] = dataclasses.field(default_factory=list)
    columns: Sequence[str] = ()  # the names of those that it reads
    target: str = ""  # and of the one that it fills
    is_lone_constant: bool = False  # one example, of which nothing is copied, shows no rule
    network_decided: bool = False

    def __post_init__(self) -> None:
        # Rivals share most of their pieces, and a row is run through each piece once.
        pieces = {piece: None for rival in self.rivals for branch in rival.program.branches for piece in branch}
        numbers = {piece: number for number, piece in enumerate(pieces)}
        self._pieces = list(pieces)
        self._plans = [[[numbers[x] for x in branch] for branch in rival.program.branches] for rival in self.rivals]
        self._best, self._places = self.program, [number - 1 for number in self.used()]
        self._width, self._sure = max(self.used(), default=0), dict[str, tuple[int, ...] | None]()
        # A form says where a text is cut, but not how its numbers round or its dates read.
        by_value = any(each.role in ("reader", "guard") or not each.sampled for piece in pieces for each in piece)
        self._needed = _TRUSTED_AFTER if by_value else _TRUSTED_AFTER // 6
        self.counts_rows = any(isinstance(piece[0], RowNumber) for piece in pieces)

    @property
    def program(self) -> Program:
        return self.rivals[0].program

    def used(self) -> list[int]:
        """The numbers of the columns that it or a rival reads."""
        return sorted({number for rival in self.rivals for number in columns_of(rival.program)})

    def reading(self, columns: Collection[int]) -> "Learned":
        """Without the rivals that need other columns."""
        return dataclasses.replace(self, rivals=[x for x in self.rivals if columns_of(x.program).issubset(columns)])

    def __str__(self) -> str:
        return describe(self.program, self.columns)

    def __repr__(self) -> str:
        return f"<learned {self.program}>"

    def __call__(self, row: Any) -> str | None:
        """The best guess; None where no program applies."""
        return self.answer(row).text

    def _results(self, row: Row) -> Iterator[str | None]:
        values: list[Any] = [run(piece, row) for piece in self._pieces]
        for plan in self._plans:
            branches = ([values[number] for number in branch] for branch in plan)
            yield next(("".join(own) for own in branches if None not in own), None)

    def weigh(self, row: Row) -> Answer:
        """Asks every rival. The row itself is evidence for those that read it as they read the examples."""
        results = list(self._results(row))
        prices: dict[str, tuple[float, Surprise]] = {}
        for rival, text in zip(self.rivals, results, strict=True):
            least = min(prices.values(), default=(NEAR + 99,))[0]
            if text is not None and rival.price < min(least + CLOSE, prices.get(text, (NEAR + 99,))[0]):
                surprise = rival.surprise(row)
                price = rival.price + sum(weight for weight, bit in zip(ROW_WEIGHTS, surprise, strict=True) if bit)
                prices[text] = min((price, surprise), prices.get(text, (price, surprise)))
        if not prices:
            return Answer(None, INAPPLICABLE)
        text, *others = sorted(prices, key=lambda each: prices[each][0])  # of equals, the earlier
        price, surprise = prices[text]
        if others := [each for each in others if prices[each][0] < price + CLOSE or each == results[0]]:
            return Answer(text, DISAGREE, tuple(others))
        unlike = results[0] is None or surprise.torn or surprise.alien or self.is_lone_constant
        return Answer(text, UNLIKE if unlike else "")

    def answer(self, row: Any) -> Answer:
        """The best guess, and any doubt about it."""
        return self.answer_cells(as_row(row))

    def answer_cells(self, row: Row) -> Answer:
        """Once enough different rows of one form have been sure, the rivals are spared that form."""
        if len(row) < self._width:
            return self.weigh(row)
        cells = "\t".join([row[place] for place in self._places])
        form = _SMALL_LETTERS.sub("a", cells.translate(_SIGNS))
        sure = self._sure.get(form, ())
        if sure is not None and len(sure) >= self._needed and (text := self._best(row)) is not None:
            return Answer(text)
        own = self.weigh(row)
        if sure is not None and own.text is not None and (sure or len(self._sure) < _MOST_FORMS):
            self._sure[form] = None if own.doubt else sure if hash(cells) in sure else (*sure, hash(cells))
        return own

    def save(self, path: str | os.PathLike[str]) -> None:
        rivals = [{"program": str(x.program), "price": round(x.price, 6), "habits": x.habits} for x in self.rivals]
        saved = {
            "format": FORMAT,
            "words": str(self).splitlines(),
            "columns": list(self.columns),
            "target": self.target,
        }
        files.write_json(Path(path), saved | {"lone_constant": self.is_lone_constant, "rivals": rivals})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Learned":
        saved = files.read_json(Path(path))
        if isinstance(saved.get("format"), int) and saved["format"] > FORMAT:
            raise InputError(f"{path}: has format {saved['format']}, but this jaxcode reads up to {FORMAT}; upgrade it")
        try:
            rivals = [
                Rival(
                    parse(x["program"]), float(x["price"]), [[own and Habits(*own) for own in b] for b in x["habits"]]
                )
                for x in saved["rivals"]
            ]
            for rival in rivals:
                if list(map(len, rival.habits)) != list(map(len, rival.program.branches)):
                    raise ValueError("its habits are not its program's")
            return cls(
                [rivals[0], *rivals[1:]],
                [],
                list(map(str, saved["columns"])),
                str(saved["target"]),
                bool(saved["lone_constant"]),
            )
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{path}: not a program saved by jaxcode fill ({error})") from None


def is_all_constant(program: Program) -> bool:
    return all(is_constant(piece) for branch in program.branches for piece in branch)
