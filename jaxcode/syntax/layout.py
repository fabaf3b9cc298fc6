"""Turns a stream of tokens and gaps back into text, in a chosen style."""

import dataclasses
import re

from jaxcode.syntax.tree import DEEPER, FIXED, LINE, SEMICOLON, SHALLOWER, SPACE, TIGHT, Item, Tree

_PUNCTUATION = frozenset("()[]{}<>,;:.?!~+-*/%&|^=@`")
_NEVER_FUSING = frozenset("()[]{},;")
# Two tokens that end and begin so would be read as another.
_FUSING = frozenset(
    ["++", "--", "//", "/*", "**", "<!", "<<", "</", "->", ">=", "!=", "==", "=>", "?.", "??", "..", ":="]
)
_PLAIN_STRING = re.compile(r"""(["'])[^"'\\\n]*\1""")


@dataclasses.dataclass(frozen=True)
class Style:
    indent: str
    keep: bool = False  # gaps stay as they were written, where they can
    spaces: bool = True
    comments: bool = True
    lines: bool = True  # a line for each statement, even where the language doesn't need it
    quote: str = ""


def as_written(stream: list[Item]) -> str:
    """The text of a stream in which no token has moved."""
    return "".join([item[1] if type(item) is tuple else "" if item is SEMICOLON else item for item in stream])  # type: ignore[misc]


def render(stream: list[Item], tree: Tree, style: Style) -> str:
    offside, newline = tree.language.offside, tree.newline
    keep, spaces, comments, quote = style.keep, style.spaces, style.comments, style.quote
    lines = style.lines or offside
    parts: list[str] = []
    indents = [""]
    previous = ""  # the last token, while nothing separates it from the next
    fixed = False
    for item in stream:
        if isinstance(item, str):
            if item in _NEVER_FUSING:
                previous = ""
            else:
                if previous and _would_fuse(previous, item):
                    parts.append(" ")
                if quote and item[0] in "\"'" and not fixed and _PLAIN_STRING.fullmatch(item):
                    item = quote + item[1:-1] + quote
                previous = item
            parts.append(item)
            fixed = False
            continue
        kind, text = item
        if kind == TIGHT and not text:
            continue
        if kind == LINE:
            if keep and not offside and text != "\n":
                indents[-1] = _indentation(text, indents[-1])
            elif lines:
                text = _line_break(text if comments else "", indents[-1], newline, keep, first=not parts)
            else:
                continue
        elif kind == DEEPER:
            indents.append(indents[-1] + style.indent)
        elif kind == SHALLOWER:
            indents.pop()
        elif kind == FIXED:
            previous, fixed = "", True
        elif not keep and not (comments and text != " " and text.strip(" \t\r\n\\")):
            text = " " if spaces and kind == SPACE else ""
        if text:
            parts.append(text)
            previous = ""
    return "".join(parts)


def _would_fuse(left: str, right: str) -> bool:
    last, first = left[-1], right[0]
    if first not in _PUNCTUATION:
        # After a regular expression a word would be read as its flags; `1.` runs into one too.
        return last not in _PUNCTUATION or (len(left) > 1 and (last == "/" or left[0].isdigit()))
    return last + first in _FUSING or (
        first == "." and (left[0].isdigit() or (right[1:2].isdigit() and last.isalpha()))
    )


def _indentation(gap: str, default: str) -> str:
    _, found, last = gap.rpartition("\n")
    return last[: len(last) - len(last.lstrip())] if found else default


def _line_break(gap: str, indent: str, newline: str, keep: bool, first: bool) -> str:
    """A new line at `indent`, after the comments and blank lines of `gap`."""
    if (gap.isspace() and gap.count("\n") < 2) or not gap:
        return "" if first else newline + indent
    trailing, *rest = (line.strip().lstrip(";\\").strip() for line in gap.split("\n"))
    if rest and not rest[-1]:
        rest.pop()
    if first:
        return "".join(
            " " * (line[:1] == "*") + line + newline for line in [trailing, *rest] if line or (keep and rest)
        )
    own_lines = "".join(newline + (indent + " " * (line[0] == "*") + line if line else "") for line in rest)
    return ("  " + trailing if trailing else "") + own_lines + newline + indent
