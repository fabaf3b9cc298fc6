"""A program in words that someone who uses spreadsheets can check."""

import re
from collections.abc import Iterator, Sequence

from jaxcode.synthesis.language.dates import DatePart
from jaxcode.synthesis.language.operation import quoted
from jaxcode.synthesis.language.paper import GetToken
from jaxcode.synthesis.language.program import Piece, Program, is_constant, is_guard
from jaxcode.synthesis.language.sources import placeholder

_SAMPLE = f"2031 3 9 {16 * 3600 + 5 * 60 + 7}"  # a moment whose parts all differ, and show any padding
_SAMPLE_WORDS = "9 March 2031 at 16:05:07"


def _of_piece(piece: Piece) -> str:
    text = placeholder(1)
    for inner, operation in zip((None, *piece), piece, strict=False):
        nested = inner and inner.role in ("selector", "change") and operation.role == "selector"
        text = operation.words(f"({text})" if nested and not isinstance(inner, GetToken) else text)
    return text


def _moment_of(piece: Piece) -> Piece | None:
    return piece[:-1] if isinstance(piece[-1], DatePart) else None


def _lines(pieces: list[Piece]) -> Iterator[str]:
    """One for each piece, but the parts of a date share theirs."""
    start = 0
    while start < len(pieces):
        end, moment = start + 1, _moment_of(pieces[start])
        for place, piece in enumerate(pieces[start + 1 :] if moment else (), start + 2):
            if _moment_of(piece) == moment:
                end = place
            elif not is_constant(piece):
                break
        if moment and end > start + 1:
            sample = "".join(piece[-1](_SAMPLE) or "" for piece in pieces[start:end])
            yield f"{_of_piece(moment)}, written so that {_SAMPLE_WORDS} is {quoted(sample)}"
        else:
            yield _of_piece(pieces[start])
        start = end


def describe(program: Program, columns: Sequence[str] = ()) -> str:
    """Columns without a name go by their number."""
    lines = []
    for number, branch in enumerate(program.branches, 1):
        guards = [_of_piece(piece) for piece in branch if is_guard(piece)]
        indent = "  " * (len(program.branches) > 1 or bool(guards))
        if indent:
            unguarded = "where this applies" * (number < len(program.branches))
            condition = f"if {' and '.join(guards)}" if guards else unguarded
            lines.append(", ".join(filter(None, ["otherwise" * (number > 1), condition])) + ":")
        texts = list(_lines([piece for piece in branch if not is_guard(piece)])) or ["nothing"]
        lines += [f"{indent}{'then ' * (place > 0)}{text}" for place, text in enumerate(texts)]

    def named(match: re.Match[str]) -> str:
        name = "".join(columns[int(match[1]) - 1 : int(match[1])])
        return f"[{quoted(name)[1:-1]}]" if name else f"column {match[1]}"

    return re.sub("\0([0-9]+)\0", named, "\n".join(lines))
