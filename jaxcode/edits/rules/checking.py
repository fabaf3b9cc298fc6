"""Rewriting safely: the result is parsed, gets the parentheses that it needs, and loses the places that break it."""

import ast
import dataclasses
import functools
import itertools
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import tree_sitter

from jaxcode.edits.rules import facets
from jaxcode.edits.rules.parts import CONTENT, FRAGMENTS, STRINGS, Document, Part
from jaxcode.edits.rules.writing import Mark, Place, Writer

_MOST_ROUNDS = 40


class Rewritten(NamedTuple):
    document: Document
    done: list[Place]
    refused: list[Place]  # they would have broken the code


def rewrite(document: Document, chosen: Sequence[Place]) -> Rewritten:
    """A result that doesn't hold together is enclosed, which shows which of its holes need parentheses of their own.
    Then it is tried with those alone, and then with both. Inner places are settled first."""
    refused = [place for place in chosen if _would_leave_its_block(document, place)]
    originals = {dataclasses.replace(place): place for place in chosen if place not in refused}
    tries, probing = dict.fromkeys(originals, 0), set[Place]()
    for _ in range(_MOST_ROUNDS):
        if not tries:
            break
        writer = Writer(document, list(tries))
        new = Document(writer.write(), document.syntax)
        broken: dict[Place, set[int | None]] = {}
        for mark in writer.marks:
            if not _holds(new, mark):
                broken.setdefault(mark.place, set()).add(mark.hole)
        failing = _innermost({*broken, *probing}) or _blamed(document, new, writer.written)
        if not failing:
            return Rewritten(new, [originals[place] for place in tries if place in writer.written], refused)
        for place in failing:
            holes = frozenset(hole for hole in broken.get(place, ()) if hole is not None)
            tries[place] += 1 if holes or tries[place] else 3
            place.guarded = holes if tries[place] == 2 else place.guarded
            place.enclosed = bool(place.match and not place.match.parts[0].is_statement) and tries[place] % 2 == 1
            probing = probing | {place} if tries[place] == 1 else probing - {place}
            if tries[place] > 3 or not place.match:
                refused.append(originals[place])
                del tries[place]
    return Rewritten(document, [], list(chosen))


def _would_leave_its_block(document: Document, place: Place) -> bool:
    """In `if a: b`, a second line would be no part of the `if`."""
    several = place.rule is not None and len(place.rule.template) > 1
    return several and document.syntax.offside and not document.starts_line(place.start)


def _innermost(places: set[Place]) -> set[Place]:
    ranked = sorted(places, key=lambda place: place.order)
    return {
        place
        for place, later in itertools.pairwise([*ranked, None])
        if place and not (later and later.start < place.end)
    }


def _holds(document: Document, mark: Mark) -> bool:
    node = document.tree.root_node.descendant_for_byte_range(mark.start, mark.end)
    assert node and mark.place.match
    if mark.type == CONTENT:
        quoted = node.type in STRINGS and all(
            child.type in FRAGMENTS or not child.child_count for child in _inside(node, mark)
        )
        return node.type in FRAGMENTS or quoted
    if mark.place.match.parts[0].is_statement and mark.hole is None and document.syntax.offside:
        return True  # a block's range takes in the comments after it; Python's own parser judges these
    if node.byte_range != (mark.start, mark.end) or node.has_error:
        return False
    if document.syntax.name in ("javascript", "typescript") and (_is_mixed(node) or _is_misread(node)):
        return False
    if "identifier" in mark.type and mark.hole is not None and not node.child_count:
        return node.is_named and node.type != "number"
    return mark.hole is not None or "assignment" not in mark.type or "assignment" in node.type


def _inside(node: tree_sitter.Node, mark: Mark) -> list[tree_sitter.Node]:
    return [child for child in node.children if mark.start < child.end_byte and child.start_byte < mark.end]


def _is_misread(node: tree_sitter.Node) -> bool:
    """At the start of a statement, an object is a block and a function a declaration. The grammar is more lenient."""
    if node.type not in ("object", "function_expression", "class"):
        return False
    outer = node
    while outer.parent and outer.parent.start_byte == node.start_byte and outer.type != "expression_statement":
        outer = outer.parent
    in_arrow = node.type == "object" and bool(outer.parent and outer.parent.type == "arrow_function")
    return outer.type == "expression_statement" or in_arrow


def _is_mixed(node: tree_sitter.Node) -> bool:
    """`-a ** b` and `a ?? b || c` are errors in JavaScript, which its grammar lets pass."""
    if node.type not in ("unary_expression", "binary_expression", "await_expression") or not (parent := node.parent):
        return False
    inner, outer = (sign.type if (sign := each.child_by_field_name("operator")) else "" for each in (node, parent))
    if node.type != "binary_expression":
        return outer == "**" and parent.start_byte == node.start_byte
    return "??" in (inner, outer) and bool({inner, outer} & {"||", "&&"})


def _errors(document: Document) -> list[tuple[int, int]]:
    found, todo = [], [document.tree.root_node]
    while todo:
        if (node := todo.pop()).is_error or node.is_missing:
            found.append(node.byte_range)
        elif node.has_error:
            todo += node.children
    return found


def _blamed(old: Document, new: Document, written: dict[Place, tuple[int, int]]) -> set[Place]:
    """The places nearest to any new syntax errors."""
    if not new.syntax.grammars:
        return set()
    errors = _errors(new)
    if errors and len(errors) > len(before := _errors(old)):
        texts = {old.source[lo:hi] for lo, hi in before if hi > lo}
        fresh = [(lo, hi) for lo, hi in errors if new.source[lo:hi] not in texts] or errors

        def distance(place: Place) -> int:
            return min(max(0, lo - written[place][1], written[place][0] - hi) for lo, hi in fresh)

        least = min(map(distance, written))
        return {place for place in written if distance(place) == least}
    judge = _python_objects if new.syntax.offside else _javascript_objects
    objects = (
        place for place, (lo, hi) in written.items() if new.syntax.name != "csharp" and judge(new, lo, hi, place)
    )
    return {place for place in objects if not judge(old, place.start, place.end, place)}


def _python_objects(document: Document, start: int, end: int, place: Place) -> bool:
    """The grammar accepts much that Python doesn't, such as an argument by position after one by name."""
    node = document.tree.root_node.descendant_for_byte_range(start, end)
    outer = not place.match or place.match.parts[0].is_statement
    while node and (parent := node.parent) and (outer or parent.type not in ("block", "module")):
        node, outer = parent, outer and parent.type == "block"
    assert node
    indent = document.source[document.line_start(node.start_byte) : node.start_byte]
    margin = indent if indent.isspace() else b" " * len(indent)
    return not _is_python(b"if 1:\n" * bool(indent) + margin + (node.text or b""))


@functools.lru_cache(8)
def _is_python(source: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source.decode())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _javascript_objects(document: Document, start: int, end: int, place: Place) -> bool:
    """Declarations that parse, and which no engine accepts."""
    if not place.match or not place.match.parts[0].is_statement or end == start:
        return False
    first = document.at(start).statement()
    return any(_is_illegal(part) for part in first.parent.children[first.index :] if part.start < end)


def _is_illegal(part: Part) -> bool:
    if part.type != "lexical_declaration":
        return part.type in ("import_statement", "export_statement") and part.parent.type != "program"
    if facets.role(part) == "body" and part.field != "initializer":
        return True
    if part.children[0].type == "const" and not all(each.child("value") for each in part.children[1:] if each.named):
        return True
    scope = part.parent.parent
    parameters = scope.child("parameters", "parameter") if part.parent.field == "body" else None
    others = [each for each in part.parent.children if each is not part and each.type.endswith("_declaration")]
    taken = {name for each in others for name in _declared(each)}
    taken |= {each.text for each in parameters.walk() if facets.is_identifier(each)} if parameters else set()
    return not taken.isdisjoint(_declared(part))


def _declared(part: Part) -> list[bytes]:
    names = (
        each.child("name") for each in (part, *part.children) if each is part or each.type == "variable_declarator"
    )
    return [name.text for name in names if name]
