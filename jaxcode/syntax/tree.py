"""A syntax tree over a flat stream of tokens and the gaps between them.

Every node is a range of the stream, so that rewriting is splicing, and layout is a choice of text for each gap.
"""

from __future__ import annotations

import bisect
import collections
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import tree_sitter

from jaxcode.errors import InputError
from jaxcode.syntax.languages import Language, parse

if TYPE_CHECKING:
    from jaxcode.syntax.scopes import Binding, Scope

MAX_DEPTH = 20_000

# Kinds of gap: its text has meaning; by convention it is empty; or one space; it starts a statement; the depth changes.
FIXED, TIGHT, SPACE, LINE, DEEPER, SHALLOWER = range(6)
type Gap = tuple[int, str]  # the kind, and the white space and comments that stood there
type Item = str | Gap
INDENT: Gap = (DEEPER, "")
DEDENT: Gap = (SHALLOWER, "")


class _Implied(str):
    """A token that the language inserts by itself."""


SEMICOLON = _Implied(";")
_SEPARATOR_FOLLOWS = re.compile(rb"(?:\s|//[^\n]*+|/\*.*?\*/)*+[;,]", re.DOTALL)
_LONE_RETURN = re.compile(r"\r(?!\n)")


class Node:
    """A named node. Its tokens are `stream[lo:hi]`, and its descendants `nodes[index + 1 : end]`."""

    __slots__ = (
        "binding", "children", "end", "field", "hi", "index", "kind", "lo", "operator", "parent", "position", "scope",
        "sealed", "text", "type",
    )  # fmt: skip
    scope: Scope
    hi: int
    end: int

    def __init__(self, type: str, field: str | None, parent: Node | None, lo: int, index: int, sealed: bool) -> None:
        self.type, self.field, self.lo, self.index, self.sealed = type, field, lo, index, sealed
        self.parent: Node = parent or self  # the root is its own parent
        self.position = len(parent.children) if parent else 0
        self.children: list[Node] = []
        self.text = self.operator = self.kind = ""  # of a leaf; of an operation; of a declaration
        self.binding: Binding | None = None

    def get(self, field: str) -> Node | None:
        for child in self.children:
            if child.field == field:
                return child
        return None

    def __getitem__(self, field: str) -> Node:
        child = self.get(field)
        if child is None:
            raise KeyError(f"{self.type} has no {field}")
        return child

    def sibling(self, offset: int = 1) -> Node | None:
        position = self.position + offset
        return self.parent.children[position] if 0 <= position < len(self.parent.children) else None

    def holds(self, other: Node) -> bool:
        return self.index <= other.index < self.end


class Tree:
    """Parsed code. Unless `lenient`, a syntax error is an `InputError` that names its line."""

    def __init__(self, code: str, language: Language, lenient: bool = False) -> None:
        self.language = language
        self.newline = "\r\n" if "\r\n" in code else "\n"
        try:
            source = _LONE_RETURN.sub("\n", code).encode()
        except UnicodeEncodeError as error:
            raise InputError(f"not valid Unicode ({error.reason})") from None
        root = parse(source, language).root_node
        if root.has_error and not lenient:
            line = _first_error(root).start_point.row + 1
            raise InputError(f"line {line}: a syntax error, or {language.name} that the parser doesn't know")
        self.stream: list[Item] = []
        self.nodes: list[Node] = []  # in pre-order
        self.by_type: dict[str, list[Node]] = collections.defaultdict(list)
        self._read(root, source)
        self.root = self.nodes[0]

    def of_type(self, types: Iterable[str]) -> list[Node]:
        return [node for type in types for node in self.by_type.get(type, ())]

    def inside(self, node: Node, types: Iterable[str]) -> list[Node]:
        """Those of `node` and its descendants that have one of the types."""
        found: list[Node] = []
        for type in types:
            if nodes := self.by_type.get(type):
                start = bisect.bisect_left(nodes, node.index, key=_index)
                found += nodes[start : bisect.bisect_left(nodes, node.end, start, key=_index)]
        return found

    def tokens(self, node: Node) -> list[str]:
        return [item for item in self.stream[node.lo : node.hi] if isinstance(item, str)]

    def _read(self, root: tree_sitter.Node, source: bytes) -> None:
        """One walk with a cursor: deep trees would overflow a recursive one."""
        language, stream, nodes, by_type = self.language, self.stream, self.nodes, self.by_type
        blocks, sealing, atoms = language.blocks, language.sealed, language.atoms
        parent = Node(root.type, None, None, 0, 0, False)
        nodes.append(parent)
        stack: list[tuple[Node, bool, bool]] = []
        sealed = indented = False  # of the node whose children are being read
        gap_at, gap_kind, position, previous = -1, LINE, 0, ""
        cursor = root.walk()
        more = cursor.goto_first_child()
        while more:
            raw: tree_sitter.Node = cursor.node  # type: ignore[assignment]
            type, named = raw.type, raw.is_named
            # Python's `a; b` reads as two lines, the semicolon being a part of the gap.
            if type not in language.comments and not (type == ";" and language.offside):
                field = cursor.field_name
                kind = SPACE
                if sealed:
                    kind = FIXED
                elif parent.type in blocks and named and field != "value":
                    kind = LINE
                    if stack and not indented:
                        indented = True
                        stream.insert(len(stream) if gap_at < 0 else gap_at, INDENT)
                        if gap_at >= 0:
                            gap_at, gap_kind = gap_at + 1, LINE
                elif type == "}" and indented:
                    kind, indented = LINE, False
                    stream.append(DEDENT)
                elif type in language.clauses:
                    kind = LINE
                elif (
                    type in language.attached
                    or previous in language.leading
                    or parent.type in language.tight
                    or (type == ":" and parent.type != "ternary_expression")
                    or (type == "}" and _hugs(parent))
                ):
                    kind = TIGHT
                if gap_at < 0:
                    gap_at, gap_kind = len(stream), kind
                    stream.append("")

                node = parent
                if named:
                    node = Node(type, field, parent, len(stream), len(nodes), sealed)
                    nodes.append(node)
                    by_type[type].append(node)
                    parent.children.append(node)
                elif field == "kind":
                    parent.kind = type
                elif field == "operator" or field == "operators":
                    parent.operator = type

                start, end = raw.byte_range
                whole = type in atoms or (type in sealing and language.offside and not _interpolates(raw))
                if named and not whole and cursor.goto_first_child():
                    stack.append((parent, sealed, indented))
                    if len(stack) > MAX_DEPTH:
                        raise InputError(f"nested deeper than the limit of {MAX_DEPTH:,} levels")
                    parent, indented = node, False
                    sealed = type in sealing or (sealed and type not in language.unsealed)
                    continue
                if end > start:
                    previous = source[start:end].decode(errors="replace")
                    stream[gap_at] = (gap_kind, source[position:start].decode(errors="replace"))
                    stream.append(previous)
                    gap_at, position = -1, end
                if named:
                    node.text, node.hi, node.end = previous if end > start else "", len(stream), len(nodes)

            while not cursor.goto_next_sibling():
                if not stack:
                    more = False
                    break
                cursor.goto_parent()
                if parent.type in language.terminated and previous != ";" and _unterminated(parent, source, position):
                    stream += ((TIGHT, ""), SEMICOLON)
                    previous = ";"
                elif parent.type == "expression_statement" and language.offside:
                    stream.append((TIGHT, ""))  # so that its range is not its expression's
                parent.hi, parent.end = len(stream), len(nodes)
                if indented:
                    stream.append(DEDENT)
                    parent.hi += not language.offside
                parent, sealed, indented = stack.pop()
        if gap_at >= 0:
            stream[gap_at] = (TIGHT, "")
        nodes[0].hi, nodes[0].end = len(stream), len(nodes)
        stream.append((LINE, source[position:].decode(errors="replace")))


def _index(node: Node) -> int:
    return node.index


def _hugs(braces: Node) -> bool:
    return not braces.children or braces.type == "template_substitution"


def _interpolates(string: tree_sitter.Node) -> bool:
    return any(child.type == "interpolation" for child in string.children)


def _unterminated(node: Node, source: bytes, position: int) -> bool:
    last = node.children[-1] if node.children else node
    if last.type in ("statement_block", "internal_module") or (last.field == "declaration" and last is not node):
        return False
    if last.field == "value" and node.type == "export_statement" and last.get("body"):
        return last.type == "arrow_function"  # `export default function () {}` is a declaration
    return not (node.parent.type.endswith(("_body", "_type")) and _SEPARATOR_FOLLOWS.match(source, position))


def _first_error(node: tree_sitter.Node) -> tree_sitter.Node:
    while not node.is_error and (child := next((child for child in node.children if child.has_error), None)):
        node = child
    return node
