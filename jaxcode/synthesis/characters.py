"""Examples as a network reads them: a number for each character, and how far a program has got in each output."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxcode.synthesis.language import Program, Row, run
from jaxcode.synthesis.language.program import is_constant
from jaxcode.synthesis.language.tokens import Vocabulary

# A printable ASCII character is its own code. Every text is closed by END, and so is every column of a row.
PAD, END, COUNT = 0, 1, 128
IDLE = -1  # the cursor of an example that the present branch isn't for


class Examples(NamedTuple):
    inputs: Any  # B x E x I
    outputs: Any  # B x E x O
    queries: Any  # B x E x I: the new input, for induction
    groups: Any  # B x G x E: the examples of each task in a row


@functools.cache
def _stand_in(char: str) -> str:
    base = unicodedata.normalize("NFD", char)[0]
    if " " <= base <= "~":
        return base
    kinds = {"Lu": "X", "Sc": "$", "Pd": "-", "Nd": "0"}
    return kinds.get(unicodedata.category(char)) or ("x" if char.isalpha() else " " if char.isspace() else "~")


def encode(cells: Row) -> bytes:
    """Any other character is read as an ASCII one of its sort."""
    texts = (text if text.isascii() and text.isprintable() else "".join(map(_stand_in, text)) for text in cells)
    return "\1".join(texts).encode() + b"\1"


def padded(flat: np.ndarray, lengths: np.ndarray, width: int) -> np.ndarray:
    """Runs that lie one after another, as rows."""
    rows = np.zeros((*lengths.shape, width), flat.dtype)
    rows[np.arange(width) < lengths[..., None]] = flat
    return rows


def stacked(texts: Sequence[bytes], width: int) -> np.ndarray:
    return np.frombuffer(b"".join(text[:width].ljust(width, b"\0") for text in texts), np.uint8).reshape(-1, width)


def cursors(program: Program, row: Row, vocabulary: Vocabulary) -> list[int]:
    """Before each token of the program, the length of what its finished pieces have written."""
    found: list[int] = []
    done = False
    for branch in program.branches:
        cursor = IDLE if done else 0
        for piece in branch:
            count = len(vocabulary.of_piece(piece) or ())
            if cursor != IDLE and is_constant(piece):
                found += range(cursor, cursor := cursor + count)
                continue
            found += [cursor] * count
            value = None if cursor == IDLE else run(piece, row)
            cursor = IDLE if value is None else cursor + len(value)
        found.append(cursor)
        done = done or cursor != IDLE
    return found
