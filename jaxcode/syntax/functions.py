"""The functions of a source file, each as code that parses alone."""

import bisect
import dataclasses
import functools
import hashlib
import re

import tree_sitter

from jaxcode.errors import InputError
from jaxcode.syntax.languages import Language, parse

_TOKEN = re.compile(rb"\w+|[^\s;,]")
_NAMERS = {
    "variable_declarator": "name",
    "pair": "key",
    "assignment_expression": "left",
    "field_definition": "property",
}
_NAMERS["public_field_definition"] = "name"


@dataclasses.dataclass(frozen=True)
class Function:
    name: str
    code: str  # a method is written as a plain function
    start_line: int
    end_line: int
    size: int  # in words and marks, comments aside
    shape: bytes  # equal for functions that differ only in layout, comments, quotes and the names of variables
    span: tuple[int, int]  # in the file's UTF-8
    untyped_size: int  # without annotations; 0 for a stub, whose body is `...`


@functools.cache
def _query(grammar: tree_sitter.Language, language: Language) -> tree_sitter.Query:
    def any_of(types: frozenset[str]) -> str:
        return " ".join(f"({type})" for type in sorted(types) if grammar.id_for_node_kind(type, True))

    docstring = "(expression_statement . (string) . ) @comment"
    unread = f"[{any_of(language.comments)}] @comment {docstring}"
    if types := any_of(frozenset(["type" if language.offside else "type_annotation"])):
        unread += f" {types} @type"
    return tree_sitter.Query(grammar, f"[{any_of(language.functions)}] @function {unread} (identifier) @name")


def functions(code: str, language: Language, max_bytes: int = 1 << 30) -> list[Function]:
    """Every function that has no syntax error and is at most `max_bytes` long, inner ones too, in order."""
    source = code.encode(errors="replace")
    tree = parse(source, language)
    found = tree_sitter.QueryCursor(_query(tree.language, language)).captures(tree.root_node)
    marks = sorted((*node.byte_range, kind) for kind in ("comment", "name") for node in found.get(kind, ()))
    untyped = sorted([*marks, *((*node.byte_range, "comment") for node in found.get("type", ()))], key=_outer_first)
    result = []
    for node in sorted(found.get("function", ()), key=lambda node: node.start_byte):
        if node.has_error or node.end_byte - node.start_byte > max_bytes:
            continue
        name, head, start = _name(node), b"", node.start_byte
        if node.type == "method_definition":
            head, start = _method_head(node, name, language)
        tokens = _normal_form(source, start, node.end_byte, marks)
        shape = hashlib.blake2b(b" ".join(tokens), digest_size=12).digest()
        text = (head + source[start : node.end_byte]).decode()
        lines = node.start_point.row + 1, node.end_point.row + 1
        bare = _normal_form(source, start, node.end_byte, untyped) if "type" in found else tokens
        size = 0 if bare[-4:] == [b":", b".", b".", b"."] else len(bare)
        result.append(Function(name, text, *lines, len(tokens), shape, node.byte_range, size))
    if tree.root_node.has_error and not result:
        raise InputError("a syntax error leaves no function whole")
    return result


def _outer_first(mark: tuple[int, int, str]) -> tuple[int, int, str]:
    return mark[0], -mark[1], mark[2]


def _name(function: tree_sitter.Node) -> str:
    node, parent = function.child_by_field_name("name"), function.parent
    if node is None and parent and parent.type in _NAMERS:
        node = parent.child_by_field_name(_NAMERS[parent.type])
        node = node and (node.child_by_field_name("property") or node)
    return (node.text or b"").decode().strip("\"'") if node else ""


def _method_head(method: tree_sitter.Node, name: str, language: Language) -> tuple[bytes, int]:
    """What takes the place of a method's modifiers and name, and where the rest starts."""
    types = {child.type for child in method.children}
    rest = method.child_by_field_name("type_parameters") or method.child_by_field_name("parameters") or method
    name = name.lstrip("#")
    if not name.replace("$", "_").isidentifier() or name in language.reserved:
        name = f"{name}_" if name.isidentifier() else "method"
    return f"{'async ' * ('async' in types)}function{'*' * ('*' in types)} {name}".encode(), rest.start_byte


def _normal_form(source: bytes, start: int, end: int, marks: list[tuple[int, int, str]]) -> list[bytes]:
    numbers: dict[bytes, bytes] = {}
    parts = []
    for lo, hi, kind in marks[bisect.bisect_left(marks, (start,)) : bisect.bisect_left(marks, (end,))]:
        if lo >= start and (kind == "comment" or source[lo - 1 : lo] != b"."):
            parts.append(source[start:lo])
            if kind == "name":
                parts.append(numbers.setdefault(source[lo:hi], b"_%d" % len(numbers)))
            start = hi
    parts.append(source[start:end])
    return _TOKEN.findall(b" ".join(parts).replace(b"'", b'"'))
