"""The changes that are worth trying on a field, judging by what it and the outputs hold."""

import difflib
import re
from collections.abc import Iterator

from jaxcode.synthesis.language import patterns as kinds
from jaxcode.synthesis.language.changes import (
    Blocks,
    Count,
    Delete,
    Each,
    Join,
    Mask,
    Pad,
    Reorder,
    ReplaceWord,
    Squeeze,
    Strip,
    items,
)
from jaxcode.synthesis.language.conversions import CONVERSIONS, Convert
from jaxcode.synthesis.language.operation import Operation
from jaxcode.synthesis.language.paper import GetAll, GetFirst, GetToken, Replace, ToCase, Trim
from jaxcode.synthesis.language.patterns import Kind
from jaxcode.synthesis.language.selectors import Chop, Left, Right, Skip, Split
from jaxcode.synthesis.search import slices
from jaxcode.synthesis.search.ways import Values, Way, applied, dearer, way

_SEPARATOR = re.compile(r"(?<=[^\W_])[\W_]{1,5}(?=[^\W_])")
_TOKEN = re.compile(r"[^\W_]+|.", re.DOTALL)
_MOST_REPLACEMENTS, _LONGEST_COMPARED = 5, 400

_OF_ANY = [
    *(way(Left, count) for count in (1, 2, 3, 4, 5)),
    *(way(Right, count) for count in (1, 2, 3, 4)),
    *(way(kind, count) for kind in (Skip, Chop) for count in (1, 2, 3)),
    dearer(way(Strip, "0", "start"), -1.5),
    way(Reorder, "reversed", ""),
]
_OF_MIXED = [
    *(
        way(GetToken, kind, index)
        for kind in (kinds.CHUNK, kinds.NAME, kinds.AMOUNT, kinds.NUMBER)
        for index in (1, -1)
    ),
    *(
        way(GetAll, kind)
        for kind in (kinds.NUMBER, kinds.WORD, kinds.ALPHANUM, kinds.CAPITAL, kinds.LOWER, kinds.CHUNK)
    ),
    *(way(Delete, kind) for kind in (kinds.NUMBER, kinds.SYMBOLS, kinds.WORD, kinds.BRACKETED, kinds.TAG)),
    *(way(Delete, kind).then(way(Squeeze)) for kind in (kinds.AMOUNT, kinds.SYMBOLS, kinds.BRACKETED, kinds.TAG)),
    *(way(Strip, kind, side) for kind in (kinds.SYMBOLS, kinds.NUMBER, kinds.BRACKETED) for side in ("start", "end")),
    *(way(GetFirst, kinds.CHAR, count) for count in (2, 3, 4)),
    way(Strip, kinds.SYMBOLS, "start").then(way(Strip, kinds.SYMBOLS, "end")),
    way(GetAll, kinds.BRACKETED).then(way(Delete, kinds.SYMBOLS)),
    way(Squeeze),
    way(Trim),
]
_LISTED = (kinds.CAPITAL, kinds.AMOUNT, kinds.ACRONYM, kinds.CODE, kinds.EMAIL, kinds.BRACKETED, kinds.FOUR_DIGITS)
_CONVERSIONS = [way(Convert, name) for name in CONVERSIONS]


def unproven(change: Way, values: Values) -> float:
    """What it costs more to go over all the tokens where every example has the same few."""
    operation = change.piece[0]
    if not isinstance(operation, Join | Each):
        return 0.0
    counts = {len(items(operation.pattern, text)) for text in values}
    return 1.5 * (len(counts) == 1 and max(counts) < 4)


class Rewrites:
    def __init__(self, rows: list[tuple[str, ...]], outputs: Values) -> None:
        self.outputs, self._symbols = outputs, slices.symbols(outputs)[:6]
        self._separators = list(dict.fromkeys(each for text in outputs for each in _SEPARATOR.findall(text[:200])))[:4]
        words = [set(re.findall(r"[^\W_]+", text.lower())) for text in outputs]
        constant = set.intersection(*words) if len(outputs) > 1 else set()
        given = [" ".join(row).lower() for row in rows]
        self._converts = any(
            word not in text for own, text in zip(words, given, strict=True) for word in own - constant
        )
        self._converts |= any(char in text for text in given for char in "%&") or "&" in self._symbols

        joins = [
            way(Join, kind, each)
            for kind in (kinds.CHUNK, kinds.ALPHANUM, kinds.WORD, kinds.NUMBER, kinds.HUMP)
            for each in self._separators
        ]
        inner: list[tuple[Kind, Operation]] = [(kind, Left(1)) for kind in (kinds.CHUNK, kinds.NAME, kinds.WORD)]
        inner += [(kinds.CHUNK, Left(2)), (kinds.CHUNK, Left(3)), (kinds.ALPHANUM, ToCase("proper"))]
        self._of_mixed = [
            *_OF_MIXED,
            *joins,
            *(way(Each, *pair, each) for pair in inner for each in ("", *self._separators)),
        ]
        self._of_mixed += [way(Join, kind, each) for kind in _LISTED for each in self._separators]
        self._of_mixed.append(way(Each, kinds.ALPHANUM, ToCase("proper"), "").then(way(ToCase, "camel")))

    def of(self, values: Values, whole: bool) -> Iterator[Way]:
        """`whole` says that the field is a whole cell."""
        yield from _OF_ANY
        yield from self._paddings(values)
        if self._converts and (whole or len(values[0]) < 25):
            yield from _CONVERSIONS
        if (
            not all(text.isdigit() or text.islower() or text.istitle() for text in values)
            or not "".join(values).isalnum()
        ):
            yield from self._of_mixed
            yield from self._by_symbols(values)
        if whole:
            yield from (way(Blocks, size, each) for size in (1, 2, 3, 4) for each in self._separators)
            yield from (way(Mask, kind, each) for kind in (kinds.DIGIT, kinds.CHAR) for each in self._symbols)
            yield from self._replacements(values)
            yield from self._by_parts(values)
            if all(map(str.isdigit, self.outputs)):
                yield from (
                    way(Count, each) for each in (kinds.CHUNK, kinds.DIGIT, kinds.LETTER, *slices.symbols(values)[:6])
                )

    def _paddings(self, values: Values) -> Iterator[Way]:
        text, output = min(zip(values, self.outputs, strict=True), key=lambda pair: len(pair[0]))
        before, found, after = output.partition(text) if text else ("", "", "")
        for side, beside in (("start", before[::-1]), ("end", after)):
            if found and beside and not beside[0].isalpha():
                run = len(beside) - len(beside.lstrip(beside[0]))
                for count in dict.fromkeys((run, run - 1)):
                    if count and (count > 1 or beside[0] == "0"):
                        yield dearer(
                            way(Pad, len(text) + count, beside[0], side), 2.0 * (side == "end" and beside[0] == "0")
                        )

    def _by_symbols(self, values: Values) -> Iterator[Way]:
        present = [*slices.symbols(values)[:6], *[" "] * any(" " in text for text in values)]
        for old in present:
            yield from (way(Replace, old, new) for new in ("", *self._separators) if new != old)
            yield from (way(Strip, old, side) for side in ("start", "end"))
        for each in self._separators:
            if any(each in text for text in values):
                yield from (way(Reorder, order, each) for order in ("reversed", "sorted", "distinct"))

    def _by_parts(self, values: Values) -> Iterator[Way]:
        """A cell that is a list: the same is done to each of its items."""
        present = slices.symbols(values)[:6]
        inner: list[Operation] = [GetToken(kind, index) for kind in (kinds.NAME, kinds.AMOUNT) for index in (1, -1)]
        inner += [Split(each, index) for each in present for index in (1, -1)]
        inner += [Pad(width, "0", "start") for width in (2, 3, 4) if "0" in self.outputs[0]]
        for between in (*present, kinds.CHUNK):
            for each in self._separators[:2]:
                yield way(Join, between, each)
                yield from (way(Each, between, operation, each) for operation in inner)

    def _replacements(self, values: Values) -> Iterator[Way]:
        """Read off the differences between cells and outputs, by words and by characters."""
        pairs = [
            pair for pair in zip(values, self.outputs, strict=True) if len(max(pair, key=len)) <= _LONGEST_COMPARED
        ]
        for split in (_TOKEN.findall, list):
            edits: dict[tuple[str, str], None] = {}
            kept = 0
            for text, output in pairs:
                old, new = split(text), split(output)
                for tag, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                    before, after = "".join(old[a:b]), "".join(new[c:d])
                    kept += len(before) * (tag == "equal")
                    if tag != "equal" and before:
                        edits[(before.strip() or before, "") if not after else (before, after)] = None
            if len(edits) > _MOST_REPLACEMENTS or kept < 0.3 * sum(len(output) for _, output in pairs):
                continue
            chain, now = Way(0.0, ()), values
            for before, after in sorted(edits, key=lambda edit: -len(edit[0])):
                is_word = split is not list and before[0].isalnum() and before[-1].isalnum()
                step = way(ReplaceWord if is_word else Replace, before, after)
                changed = applied(step.piece, now) or now
                # Letters that change in only one example are more likely a slip than a rule.
                lone = sum(map(str.__ne__, changed, now)) == 1 and any(map(str.isalnum, before + after))
                step = dearer(step, lone * (2.0 if is_word else 6.0) + 0.4 * len(before))
                if changed != now:
                    chain, now = chain.then(step), changed
                    yield from (step, chain)
