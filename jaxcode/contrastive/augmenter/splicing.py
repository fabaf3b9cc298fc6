"""Rewrites as splices of a token stream.

A site offers new code for one range of the stream. That code may hold spans of the old, inside which further sites
apply. A site applies only when its whole range lies in the span being written, so one that takes a construct apart
shuts out the others that rely on that construct, and any choice of sites is safe if each is safe alone.
"""

import bisect
import enum
import functools
import re
from typing import NamedTuple

from jaxcode.syntax.tree import DEDENT, INDENT, LINE, SPACE, TIGHT, Item


class Level(enum.IntEnum):
    """How tightly an expression binds."""

    SEQUENCE, ASSIGN, TERNARY, OR, AND, NOT, BITS, EQUAL, COMPARE, SHIFT, ADD, MULTIPLY, POWER, UNARY, PRIMARY = range(
        15
    )


class Span(NamedTuple):
    """A range of the old stream, put in parentheses if it ends up binding less tightly than `need`."""

    lo: int
    hi: int
    level: int = Level.PRIMARY
    need: int = Level.SEQUENCE


class Fresh:
    """A new variable, which each variant names anew."""


class Hole(NamedTuple):
    argument: int
    need: int


type Piece = Item | Span | Fresh


class Code(NamedTuple):
    pieces: list[Piece]
    level: int = Level.PRIMARY


class Site(NamedTuple):
    lo: int
    hi: int
    code: Code
    transform: str


_FORM_TOKEN = re.compile(r"\$(\d)(?::([a-z]+))?|\n\t*| |\w+|[-+*/<>=!&|]+|\S")


@functools.cache
def compile_form(form: str) -> tuple[list[Item | Hole], int]:
    """Reads a form such as "ternary| $0:or ? $1:assign : $2:assign".

    It starts with its own level unless that is primary. `$0:or` is the first argument, which must bind at least as
    tightly as `or`. A new line starts a statement, and tabs give its depth.
    """
    level = Level.PRIMARY
    if prefix := re.match(r"([a-z]+)\| ", form):
        level, form = Level[prefix[1].upper()], form[prefix.end() :]
    pieces: list[Item | Hole] = []
    depth, gap = 0, True
    for match in _FORM_TOKEN.finditer(form):
        token = match[0]
        if token[0] == "\n":
            tabs = len(token) - 1
            pieces += [*[INDENT] * (tabs - depth), *[DEDENT] * (depth - tabs), (LINE, "\n")]
            depth = tabs
        elif token == " ":
            pieces.append((SPACE, " "))
        else:
            pieces += [] if gap else [(TIGHT, "")]
            pieces.append(Hole(int(match[1]), Level[(match[2] or "sequence").upper()]) if match[1] else token)
        gap = token.isspace()
    return pieces + [DEDENT] * depth, level


def splice(stream: list[Item], sites: list[Site], names: dict[Fresh, str]) -> list[Item]:
    """The stream with the sites applied. They are sorted by their start, and outer ones come first."""
    starts = [site.lo for site in sites]
    out: list[Item] = []
    todo: list[tuple[Piece, int]] = [(Span(0, len(stream)), 0)]  # each with the first site that may apply inside it
    while todo:
        piece, first = todo.pop()
        if type(piece) is not Span:
            out.append(names[piece] if type(piece) is Fresh else piece)  # type: ignore[arg-type]
            continue
        lo, hi, level, need = piece
        index = bisect.bisect_left(starts, lo, first)
        while index < len(sites) and starts[index] < hi and sites[index].hi > hi:
            index += 1
        site = sites[index] if index < len(sites) and starts[index] < hi else None
        if site and site.lo == lo and site.hi == hi:
            level = site.code.level
        if level < need:
            out.append("(")
            todo.append((")", 0))
        if site is None:
            out += stream[lo:hi]
            continue
        out += stream[lo : site.lo]
        if site.hi < hi:
            todo.append((Span(site.hi, hi), first))
        todo += [(inner, index + 1) for inner in reversed(site.code.pieces)]
    return out
