"""A file's syntax tree as rules see it. It is built only where it is looked at.

Comments, commas and closing semicolons are no parts: they lie in the gaps, so a list reads the same however it is laid
out. `+=` is two parts, and the text between a string's quotes is one.
"""

from __future__ import annotations

import bisect
import collections
import functools
import itertools
import json
import operator
import re
from collections.abc import Iterator

import tree_sitter

from jaxcode.syntax import languages
from jaxcode.syntax.languages import words

CONTENT, QUOTE, PARENTHESES = "content", "quote", "parenthesized_expression"
STRINGS = words("string template_string string_literal interpolated_string_expression character_literal")
FRAGMENTS = words("""string_fragment escape_sequence string_content string_literal_content character_literal_content
    html_character_reference""")
BLOCKS = words("""program module compilation_unit statement_block block class_body declaration_list switch_case
    switch_default switch_section interface_body""")
COMMENTS = words("comment html_comment")
COMPOUND = frozenset(f"{sign}=" for sign in "+ - * / % ** // @ & | ^ << >> >>> && || ??".split())
_ATOMS = words("regex modifier implicit_type optional_chain boolean_literal predefined_type")
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_INDENT = re.compile(rb"[ \t]*")
_INDENTS = re.compile(rb"^[ \t]*(?=[^\s*])", re.MULTILINE)
_START = operator.attrgetter("start")

type Types = frozenset[str]


class Part:
    __slots__ = ("_children", "_key", "document", "end", "field", "index", "named", "parent", "raw", "start", "type")

    def __init__(self, document: Document, parent: Part | None, raw: tree_sitter.Node, field: str, index: int) -> None:
        self.document, self.raw, self.field, self.index = document, raw, field, index
        self.parent: Part = parent or self  # the root is its own parent
        self.type, self.named, (self.start, self.end) = raw.type, raw.is_named, raw.byte_range
        self._children: list[Part] | None = None
        self._key: bytes | None = None

    @property
    def text(self) -> bytes:
        return self.document.source[self.start : self.end]

    @property
    def children(self) -> list[Part]:
        if self._children is None:
            self._children = self._read() if self.named and self.type not in _ATOMS else []
        return self._children

    def _read(self) -> list[Part]:
        found: list[Part] = []
        for number, raw in enumerate(self.raw.children):
            raw = raw.children[0] if raw.type == "global_statement" else raw  # as it would be in a method
            part = Part(self.document, self, raw, self.raw.field_name_for_child(number) or "", len(found))
            type = part.type
            if type == "," or (type == ";" and "for" not in self.type) or part.start == part.end or raw.is_extra:
                continue
            if type in COMPOUND and not part.named:
                found.append(part)
                part.type, part.field, part.end = type[:-1], "operator", part.end - 1
                part = Part(self.document, self, raw, "", len(found))
                part.type, part.start = "=", part.end - 1
            elif self.type in STRINGS and type in FRAGMENTS:
                if found and found[-1].type == CONTENT:
                    found[-1].end = part.end
                    continue
                part.type, part._children = CONTENT, []
            elif self.type in STRINGS and not raw.child_count:
                part.type, part.named = QUOTE, False
            found.append(part)
        return found

    @property
    def key(self) -> bytes:
        """Equal for parts with the same tokens."""
        if self._key is None:
            pieces = [child.key for child in self.children] or [self.text]
            for left, right in itertools.pairwise(self.children):
                pieces[left.index] += b"," * (left.named and right.named)
            self._key = b"\0".join(pieces) + b"\1" * (self.type == "block")  # Python has no token to end one
        return self._key

    def count_as(self, other: Part) -> None:
        """From now on, it and the parts around it compare as if it were `other`."""
        for part in self.ancestors():
            part._key = None
        self._key = other.key

    @property
    def is_list(self) -> bool:
        """Whether brackets enclose its other children."""
        own = self.children
        return len(own) > 1 and _CLOSERS.get(own[0].type) == own[-1].type and self.type != PARENTHESES

    @property
    def elements(self) -> list[Part]:
        return self.children[1:-1] if self.is_list else self.children

    @property
    def is_statement(self) -> bool:
        alone = self.field in ("consequence", "body") or self.parent.type == "else_clause"
        declares = alone and self.type.endswith("_declaration")
        return self.named and (self.parent.type in BLOCKS or self.type.endswith(("_statement", "block")) or declares)

    @property
    def bare(self) -> Part:
        """Without its parentheses."""
        part = self
        while part.type == PARENTHESES and len(part.children) == 3:
            part = part.children[1]
        return part

    def child(self, *fields: str) -> Part | None:
        return next((child for child in self.children if child.field in fields), None)

    def sibling(self, step: int) -> Part | None:
        own, place = self.parent.children, self.index + step
        return own[place] if 0 <= place < len(own) and self.parent is not self else None

    def holds(self, other: Part) -> bool:
        return self.start <= other.start and other.end <= self.end and (other is self or self in other.ancestors())

    def ancestors(self) -> Iterator[Part]:
        part = self
        while part.parent is not part:
            part = part.parent
            yield part

    def statement(self) -> Part:
        """The innermost around it, or itself."""
        return next((part for part in (self, *self.ancestors()) if part.is_statement), self)

    def walk(self) -> Iterator[Part]:
        todo = [self]
        while todo:
            yield (part := todo.pop())
            todo += reversed(part.children)


class Document:
    """A text in UTF-8. Prose has no tree."""

    def __init__(self, source: bytes, syntax: languages.Syntax) -> None:
        self.source, self.syntax = source, syntax

    @functools.cached_property
    def tree(self) -> tree_sitter.Tree:
        return languages.parse(self.source, self.syntax)

    @functools.cached_property
    def root(self) -> Part:
        return Part(self, None, self.tree.root_node, "", 0)

    def at(self, offset: int) -> Part:
        """The innermost part that has this byte."""
        part = self.root
        while (place := bisect.bisect(part.children, offset, key=_START)) and offset < part.children[place - 1].end:
            part = part.children[place - 1]
        return part

    def nodes(
        self, types: Types, start: int = 0, end: int = languages.MAX_BYTES, having: Types | None = None
    ) -> list[tree_sitter.Node]:
        """Those of some types that overlap a range, in order; with `having`, only those with such a child."""
        cursor = tree_sitter.QueryCursor(_query(self.tree.language, types, having))
        cursor.set_byte_range(start, end)
        found = dict.fromkeys(cursor.captures(self.tree.root_node).get("node", ()))
        return sorted(found, key=operator.attrgetter("start_byte"))

    def parts(self, types: Types, having: Types | None = None) -> Iterator[Part]:
        for node in self.nodes(types, having=having):
            inner = self.at(node.start_byte)
            yield from (part for part in (inner, *inner.ancestors()) if part.raw == node and part.named)

    def line_start(self, offset: int) -> int:
        return self.source.rfind(b"\n", 0, offset) + 1

    def indent(self, offset: int) -> bytes:
        """Of the line that has this byte."""
        return indent_of(self.source, self.line_start(offset))

    def starts_line(self, offset: int) -> bool:
        return self.line_start(offset) + len(self.indent(offset)) >= offset

    @functools.cached_property
    def newline(self) -> bytes:
        return b"\r\n" if 2 * self.source.count(b"\r\n") > self.source.count(b"\n") else b"\n"

    @functools.cached_property
    def unit(self) -> bytes:
        """One level of its indentation; empty if it has none."""
        indents = itertools.pairwise(_INDENTS.findall(self.source))
        steps = collections.Counter(b[len(a) :] for a, b in indents if len(b) > len(a) and b.startswith(a))
        return max(steps, key=steps.__getitem__, default=b"")


def indent_of(text: bytes, start: int) -> bytes:
    return match[0] if (match := _INDENT.match(text, start)) else b""


@functools.cache
def _query(language: tree_sitter.Language, types: Types, having: Types | None) -> tree_sitter.Query:
    outer = [name for name in sorted(types) if language.id_for_node_kind(name, True)]
    inner = [f"({name})" for name in having or () if language.id_for_node_kind(name, True)]
    inner += [json.dumps(name) for name in having or () if language.id_for_node_kind(name, False)]
    child = f"[{' '.join(inner)}]" if inner else ""
    try:
        return tree_sitter.Query(language, " ".join(f"({name} {child}) @node" for name in outer))
    except tree_sitter.QueryError:  # the grammar allows no such child
        return _query(language, types, None)
