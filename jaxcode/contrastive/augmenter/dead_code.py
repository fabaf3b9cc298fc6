"""Rules that add code without effect, remove it, or (lossily) remove any statement."""

import zlib
from collections.abc import Iterator

from jaxcode.contrastive.augmenter.branches import otherwise
from jaxcode.contrastive.augmenter.dialect import Dialect, Rule
from jaxcode.contrastive.augmenter.splicing import Site
from jaxcode.syntax.tree import Node


def _removable(d: Dialect, first: Node, last: Node) -> bool:
    """Whether code that never runs also has no effect by merely being there, as a declaration or a `yield` has."""
    for node in d.tree.nodes[first.index : last.end]:
        if d.is_a(node, "static"):
            return False
        binding = node.binding
        if binding and node in binding.declarations:
            if not binding.private or not all(first.index <= use.index < last.end for use in binding.uses):
                return False
    return True


def insert(d: Dialect, statement: Node) -> Iterator[Site]:
    if d.in_function_block(statement) and not d.is_directive(statement) and not d.is_a(statement, "static"):
        draw = zlib.crc32(b"%d %d" % (statement.lo, len(d.tree.stream)))
        form = d.dead_code[draw % len(d.dead_code)]
        dead = d.code(form, d.variable() if "$0" in form else "", str(draw >> 8 & 15), str(draw >> 16 & 63))
        yield d.replace("insert-dead-code", statement, d.lines([dead, statement]))


def after_jump(d: Dialect, jump: Node) -> Iterator[Site]:
    first, last = jump.sibling(), jump.parent.children[-1]
    if first and d.in_function_block(jump) and _removable(d, first, last):
        yield from d.remove("remove-dead-code", first, last)


def constant_branch(d: Dialect, node: Node) -> Iterator[Site]:
    test, other = d.test(node), otherwise(node) if node.type == "if_statement" else None
    if test.type not in ("true", "false") and test.text not in ("0", "1"):
        return
    if node.get("alternative") and not other:
        return
    truth = test.type == "true" or test.text == "1"
    if node.type == "while_statement" and truth:
        return
    first = node.get("consequence") or node["body"]
    live, dead = (first, other) if truth else (other, first)
    if (dead and not _removable(d, dead, dead)) or (live and d.is_a(live, "static")):
        return
    if live is None:
        if d.is_a(node.parent, "block"):
            yield from d.remove("remove-dead-code", node)
    elif not any(d.is_directive(statement) for statement in d.statements(live)):
        yield d.replace("remove-dead-code", node, d.code("block", d.body(live)))


def unused(d: Dialect, statement: Node) -> Iterator[Site]:
    """`pass`, or a variable that is given a literal and never read."""
    idle = d.is_a(statement, "empty")
    if definition := d.definition(statement):
        name, value = definition
        unread = name.binding and name.binding.private and len(name.binding.uses) == 1
        idle = bool(unread) and d.is_a(value, "literal") and not value.children
    if idle and d.is_a(statement.parent, "block"):
        yield from d.remove("remove-dead-code", statement)


def subsample(d: Dialect, statement: Node) -> Iterator[Site]:
    if d.is_a(statement.parent, "block") and statement.scope.kind != "top" and not d.is_a(statement, "static"):
        # Without its variable a `nonlocal` would not compile.
        names = d.tree.inside(statement, ["identifier"]) if d.tree.by_type.get("nonlocal_statement") else []
        if not any(name.binding and name.binding.captured and name in name.binding.declarations for name in names):
            yield from d.remove("subsample-lines", statement)


RULES: list[tuple[str, Rule]] = [
    ("statement", insert),
    ("jump", after_jump),
    ("if_statement", constant_branch),
    ("while_statement", constant_branch),
    ("statement", unused),
    ("statement", subsample),
]
