"""Synthetic tasks. A table and its pieces are costly to draw, so each serves several tasks."""

import dataclasses
import itertools
import random
import string
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from jaxcode.errors import InputError, unknown
from jaxcode.synthesis.data.cells import Cells
from jaxcode.synthesis.data.pieces import Drawn, Pieces
from jaxcode.synthesis.language import LANGUAGES, Example, Piece, Program
from jaxcode.synthesis.language.operation import Dice
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.language.program import is_constant, tidy
from jaxcode.synthesis.language.sources import Column
from jaxcode.synthesis.language.tokens import Vocabulary

MOST_SHOWN, ASSESSED = 4, 6
_ROWS, _DRAWS, _TASKS_A_DRAW, _MOST_EXPRESSIONS = 12, 7, 4, 10
_PRINTABLE = string.printable[:95]
_GLUE = (*[" "] * 12, *[", "] * 5, *[""] * 4, *"--..,/_:", ". ", ". ", " - ", ": ", "; ", " (", ") ", "@", "|", "=")
_EDGES = (("(", ")"), ("", "."), ("", "."), ('"', '"'), ("[", "]"), ("<", ">"), ("#", ""), ("$", ""), ("", "%"))


@dataclasses.dataclass(frozen=True)
class Settings:
    """Of the `flashfill` data set; docs/data.md explains them."""

    tasks: int = 100_000
    held_out: int = 1000
    language: str = "wide"
    real_share: float = 0.85
    fewest_shown: int = 1
    noise: float = 0.0
    max_input: int = 80
    max_output: int = 48
    max_tokens: int = 32
    seed: int = 0

    @classmethod
    def of(cls, data: Any) -> "Settings":
        """From the `data` of a config."""
        return cls(**{field.name: data[field.name] for field in dataclasses.fields(cls)})

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise unknown("language", self.language, LANGUAGES)
        limits = {"tasks": (1, 10**10), "held_out": (0, 10**6), "real_share": (0, 1), "noise": (0, 1)}
        limits |= {
            "fewest_shown": (1, MOST_SHOWN),
            "max_input": (16, 127),
            "max_output": (8, 127),
            "max_tokens": (8, 127),
        }
        for key, (least, most) in limits.items():
            if not least <= getattr(self, key) <= most:
                raise InputError(f"data setting {key!r} must lie between {least} and {most:,}")


class Sample(NamedTuple):
    program: Program
    shown: list[Example]
    assessed: list[Example]


def add_noise(examples: Sequence[Example], places: Sequence[int], rng: random.Random) -> list[Example]:
    """Inserts, deletes or replaces a character, in the input or the output, of the example at each of the places."""
    cells = [[*row, output] for row, output in examples]
    for place in places:
        own = cells[place]
        column = rng.choices(range(len(own)), [len(cell) + 0.01 for cell in own])[0]
        text = own[column]
        edit = rng.choice(("insert", "delete", "replace")) if text else "insert"
        start = rng.randrange(len(text) + (edit == "insert"))
        end = start + (edit != "insert")
        new = "" if edit == "delete" else rng.choice([char for char in _PRINTABLE if char != text[start:end]])
        own[column] = text[:start] + new + text[end:]
    return [(tuple(own[:-1]), own[-1]) for own in cells]


class _Table(NamedTuple):
    rows: list[tuple[str, ...]]
    stock: list[list[Drawn]]


class Sampler:
    def __init__(self, settings: Settings, vocabulary: Vocabulary, seed: str) -> None:
        self.settings, self.vocabulary, self.language = settings, vocabulary, vocabulary.language
        self.dice = Dice(f"{settings.seed} {seed}", self.language.allows)
        self.cells, self.pieces = Cells(self.dice), Pieces(self.dice, self.language)
        self._has_columns, self._guards = Column in self.language.operations, self.language.having("guard")

    def _is_allowed(self, piece: Piece) -> bool:
        return (
            0 < len(piece) <= self.language.depth
            and not any(isinstance(operation, self.language.innermost) for operation in piece[1:])
            and self.vocabulary.of_piece(piece) is not None
        )

    def _table(self) -> _Table | None:
        dice, real = self.dice, self.dice.chance(self.settings.real_share)
        count = dice.pick((2, 2, 2, 3, 4)) if self._has_columns and dice.chance(0.15) else 1
        columns = [self.cells.column(_ROWS, real, short=count > 1) for _ in range(count)]
        texts = [["".join(row) for row in zip(*(part.values for part in parts), strict=True)] for parts in columns]
        rows = list(zip(*texts, strict=True))
        # One place is left for the mark of the end, and one for a character that noise inserts.
        if max(sum(map(len, row)) for row in rows) + count + 1 > self.settings.max_input or len(set(rows)) < _ROWS:
            return None
        stock: dict[str, list[Drawn]] = {}
        for _ in range(_DRAWS):
            column = dice.randrange(count)
            drawn = self.pieces.draw(columns[column], texts[column], real) or []
            if self._has_columns:
                source = (Column(column + 1),)
                drawn = [(own if own and is_constant(own) else tidy(source + own), values) for own, values in drawn]
            if drawn and len(set(drawn[0][1])) > 1 and all(self._is_allowed(piece) for piece, _ in drawn):
                stock.setdefault("".join(drawn[0][1]), drawn)
        return _Table(rows, list(stock.values())) if stock else None

    def _constant(self, text: str) -> list[Drawn]:
        return [((Const(text),), [text] * _ROWS)] if text else []

    def _branch(self, table: _Table, most: int) -> tuple[list[Piece], list[Example]]:
        dice = self.dice
        count = min(most, len(table.stock), dice.pick((1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5)))
        before, after = dice.pick(_EDGES) if dice.chance(0.12) else ("", "")
        if dice.chance(0.08):
            word = "".join(dice.choices(string.ascii_letters if dice.chance(0.8) else _PRINTABLE, k=dice.randint(1, 5)))
            before, after = (word + dice.pick(_GLUE), after) if dice.chance(0.5) else (before, dice.pick(_GLUE) + word)
        drawn, glue = self._constant(before), ""
        for place, chosen in enumerate(dice.sample(table.stock, count)):
            glue = glue if place > 1 and dice.chance(0.5) else dice.pick(_GLUE)
            drawn += self._constant(glue * (place > 0)) + chosen
        drawn += self._constant(after)
        outputs = map("".join, zip(*(values for _, values in drawn), strict=True))
        return [piece for piece, _ in drawn], list(zip(table.rows, outputs, strict=True))

    def _guard(self, rows: list[tuple[str, ...]], others: list[tuple[str, ...]]) -> Piece | None:
        for _ in range(6):
            guard = self.dice.pick(self._guards).draw(self.dice, rows[0][0], 0, 0)
            if guard and all(guard(row[0]) is None for row in others) and all(guard(row[0]) == "" for row in rows):
                return (guard,)
        return None

    def _sample(self, program: Program, examples: list[Example], fewest: int) -> Sample | None:
        """The first `fewest` examples are always shown."""
        dice, settings = self.dice, self.settings
        ids = self.vocabulary.encode(program)
        if ids is None or len(ids) > settings.max_tokens or max(len(x) for _, x in examples) + 2 > settings.max_output:
            return None
        if self.language.name == "paper":
            if sum(len(p[0].arguments[0]) if is_constant(p) else 1 for p in program.branches[0]) > _MOST_EXPRESSIONS:
                return None
        count = max(fewest, settings.fewest_shown, dice.pick((1, 1, 2, 2, 3, 3, 4, 4, 4)))
        shown = examples[:count]
        if dice.chance(settings.noise):
            shown = add_noise(shown, dice.sample(range(count), 1 + (count > 2 and dice.chance(0.4))), dice)
        return Sample(program, shown, examples[count : count + ASSESSED])

    def __iter__(self) -> Iterator[Sample]:
        dice, previous = self.dice, None
        for table in filter(None, (self._table() for _ in itertools.count())):
            samples = []
            for _ in range(_TASKS_A_DRAW * len(table.stock)):
                pieces, examples = self._branch(table, _MOST_EXPRESSIONS)
                dice.shuffle(examples)
                samples.append(self._sample(Program.of(pieces), examples, 1))
            if self._guards and previous and len(table.rows[0]) == len(previous.rows[0]) and dice.chance(0.5):
                if guard := self._guard(table.rows, previous.rows):
                    (first, own), (second, others) = self._branch(table, 2), self._branch(previous, 2)
                    examples = [own[0], others[0], *dice.sample(own[1:] + others[1:], _ROWS)]
                    samples.append(self._sample(Program.of([guard, *first], second), examples, 3))
            yield from filter(None, samples)
            previous = table
