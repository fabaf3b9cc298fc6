"""Code or prose as tokens, the white space between them, and a tree over them. Nothing of the text is lost."""

from __future__ import annotations

import re

from jaxcode.errors import InputError
from jaxcode.syntax import languages

WORD = re.compile(r"\w+(?:['\u2019]\w+)*|\S")
_ATOMS = frozenset(["string_content", "comment", "import_prefix"])


class Node:
    """Its tokens are those from `lo` up to `hi`. A leaf has one, and no children."""

    __slots__ = ("children", "depth", "field", "hi", "lo", "named", "number", "parent", "type")

    def __init__(self, type: str, field: str, named: bool, parent: Node | None, lo: int, number: int) -> None:
        self.type, self.field, self.named, self.lo, self.hi, self.number = type, field, named, lo, lo + 1, number
        self.parent: Node = parent or self  # the root is its own parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Node] = []


class Snippet:
    """`gaps[i]` stands before `tokens[i]`, and the last gap after them all. Comments are tokens.

    `+=` and its like are two tokens, so that an edit can carry the operator over. In Python, the line break and
    indentation before a statement are a token.
    """

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.tokens: list[str] = []
        self.gaps: list[str] = []
        self.leaves: list[Node] = []
        self.root = Node("snippet", "", True, None, 0, 0)
        self.nodes = [self.root]  # in pre-order
        self.sound = True  # free of syntax errors
        syntax = languages.syntax_named(language)
        if syntax.grammars:
            self._read_code(syntax)
        else:
            self._read_prose()
        self.root.hi = len(self.tokens)

    def key(self, node: Node) -> str:
        """Equal for nodes with the same tokens."""
        return "\0".join(self.tokens[node.lo : node.hi])

    def inside(self, node: Node) -> list[Node]:
        """The node and its descendants."""
        last = node
        while last.children:
            last = last.children[-1]
        return self.nodes[node.number : last.number + 1]

    def slice(self, lo: int, hi: int) -> str:
        """The text of some tokens, with the gaps between them."""
        pairs = zip(self.gaps[lo + 1 : hi], self.tokens[lo + 1 : hi], strict=True)
        return self.tokens[lo] + "".join([gap + token for gap, token in pairs]) if lo < hi else ""

    def _node(self, type: str, field: str, named: bool, parent: Node) -> Node:
        node = Node(type, field, named, parent, len(self.tokens), len(self.nodes))
        parent.children.append(node)
        self.nodes.append(node)
        return node

    def _leaf(self, type: str, field: str, named: bool, parent: Node, gap: str, token: str) -> None:
        self.leaves.append(self._node(type, field, named, parent))
        self.gaps.append(gap)
        self.tokens.append(token)

    def _read_prose(self) -> None:
        position = 0
        for match in WORD.finditer(self.text):
            token = match[0]
            type = "number" if token.isdigit() else "capital" if token[0].isupper() else "word"
            gap, position = self.text[position : match.start()], match.end()
            self._leaf(type if token[0].isalnum() else token, "", False, self.root, gap, token)
        self.gaps.append(self.text[position:])

    def _read_code(self, syntax: languages.Syntax) -> None:
        """One walk with a cursor: deep trees would overflow a recursive one."""
        try:
            source = self.text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"not valid Unicode ({error.reason})") from None
        root = languages.parse(source, syntax).root_node
        self.sound = not root.has_error
        cursor, parent, position, brackets = root.walk(), self.root, 0, 0
        more = cursor.goto_first_child()
        while more:
            raw = cursor.node
            assert raw
            type, (start, end) = raw.type, raw.byte_range
            if end > start:
                gap = source[position:start].decode(errors="replace") if start > position else ""
                if gap.strip():  # text that the grammar gives no node
                    token = gap.strip()
                    self._leaf("text", "", True, parent, gap[: gap.index(token)], token)
                    gap = gap[len(gap.rstrip()) :]
                    position = start - len(gap.encode())
                if syntax.offside and not brackets and "\n" in gap and self.tokens:
                    blank, _, indent = gap.rpartition("\n")
                    self._leaf("\n", "", False, parent, blank, "\n" + indent)
                    gap, position = "", start
                field = cursor.field_name or ""
                if type not in _ATOMS and cursor.goto_first_child():
                    parent = self._node(type, field, raw.is_named, parent)
                    continue
                token, position = source[start:end].decode(errors="replace"), end
                if len(type) > 1 and type[-1] == "=" and "assignment" in parent.type:
                    self._leaf(type[:-1], "operator", False, parent, gap, token[:-1])
                    type, field, gap, token = "=", "", "", "="
                self._leaf(type, field, raw.is_named, parent, gap, token)
                brackets += (type in ("(", "[", "{")) - (type in (")", "]", "}"))
            while not cursor.goto_next_sibling():
                if parent is self.root:
                    more = False
                    break
                cursor.goto_parent()
                parent.hi = len(self.tokens)
                if not parent.children:  # all of its text is in the next gap
                    parent.parent.children.pop()
                    self.nodes.pop()
                parent = parent.parent
        rest = source[position:].decode(errors="replace")
        if token := rest.strip():
            self._leaf("text", "", True, self.root, rest[: rest.index(token)], token)
        self.gaps.append(rest[len(rest.rstrip()) :])
