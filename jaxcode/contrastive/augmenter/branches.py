"""Rules for branches, in any language: `if` against the ternary and `&&`, and negated conditions."""

from collections.abc import Iterator

from jaxcode.contrastive.augmenter.dialect import Argument, Dialect, Rule
from jaxcode.contrastive.augmenter.splicing import Site
from jaxcode.syntax.tree import Node


def otherwise(statement: Node) -> Node | None:
    """The body of a plain `else`."""
    clause = statement.get("alternative")
    return clause.children[-1] if clause and clause.type == "else_clause" else None


def _assigned(d: Dialect, statement: Node | None) -> tuple[Node, Node] | None:
    """The sides of `variable = value`, where the variable is declared in this program."""
    node = d.operand(statement)
    if node and d.is_a(node, "assignment") and len(node.children) == 2 and node.children[1].field == "right":
        target, value = node.children
        if target.binding and not d.is_a(value, "assignment") and not d.is_a(value, "unmovable"):
            return target, value
    return None


def if_to_ternary(d: Dialect, node: Node) -> Iterator[Site]:
    test, first, last = d.test(node), d.only(node["consequence"]), node
    second = d.only(otherwise(node))
    if not node.get("alternative") and node.parent.type in d.tree.language.blocks:
        second = node.sibling()
        last = second or node
    yes, no = d.operand(first, "return_statement"), d.operand(second, "return_statement")
    if yes and no and not d.is_a(yes, "unmovable") and not d.is_a(no, "unmovable"):
        yield d.restate("conditionals", node, d.code("return", d.code("ternary", test, yes, no)), last)
    elif last is node and (one := _assigned(d, first)) and (other := _assigned(d, second)):
        if one[0].binding is other[0].binding:
            yield d.restate("conditionals", node, d.code("assign", one[0], d.code("ternary", test, one[1], other[1])))
    elif last is node and (yes := d.operand(first)) and (no := d.operand(second)):
        if d.can_short_circuit(test, yes) and d.can_short_circuit(test, no) and not d.opens_badly(test):
            yield d.restate("conditionals", node, d.code("statement", d.code("ternary", test, yes, no)))


def ternary_to_if(d: Dialect, node: Node) -> Iterator[Site]:
    test, yes, no = d.ternary(node)
    statement = node.parent
    if d.operand(statement, "return_statement"):
        first, second = d.code("return", yes), d.code("return", no)
        yield d.restate("conditionals", statement, d.lines([d.code("if", test, first), second]))
    elif d.operand(statement) and not d.opens_badly(yes) and not d.opens_badly(no):
        first, second = d.code("statement", yes), d.code("statement", no)
    elif (sides := _assigned(d, statement := statement.parent)) and sides[1] is node:
        if d.is_a(_bare(yes), "unmovable") or d.is_a(_bare(no), "unmovable"):
            return
        first, second = d.code("assign", sides[0], yes), d.code("assign", sides[0], no)
    else:
        return
    yield d.restate("conditionals", statement, d.code("if else", test, first, second))


def _bare(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = node.children[0]
    return node


def if_to_and(d: Dialect, node: Node) -> Iterator[Site]:
    if node.get("alternative"):
        return
    test, inner = d.test(node), d.only(node["consequence"])
    if (action := d.operand(inner)) and d.can_short_circuit(test, action):
        negated = d.is_a(test, "not") and test.operator in ("", "!")
        left = test["argument"] if negated else test
        if not d.opens_badly(left) and d.can_short_circuit(left, action):
            code = d.operation(left, d.forms["or" if negated else "and"], action)
            yield d.restate("conditionals", node, d.code("statement", code))
    elif inner and inner.type == "if_statement" and not inner.get("alternative"):
        both = d.operation(test, d.forms["and"], d.test(inner))
        yield d.restate("conditionals", node, d.code("if", both, d.body(inner["consequence"])))
    if test.operator == d.forms["and"] and not d.tree.inside(node["consequence"], d.roles["static"]):
        nested = d.code("if", test["right"], d.body(node["consequence"]))
        yield d.restate("conditionals", node, d.code("if", test["left"], nested))


def and_to_if(d: Dialect, statement: Node) -> Iterator[Site]:
    node = d.operand(statement)
    if node and node.operator in (d.forms["and"], d.forms["or"]) and d.can_short_circuit(node["left"], node["right"]):
        test: Argument = node["left"] if node.operator == d.forms["and"] else d.negation(node["left"])
        if not d.opens_badly(node["right"]):
            yield d.restate("conditionals", statement, d.code("if", test, d.code("statement", node["right"])))


def drop_else(d: Dialect, node: Node) -> Iterator[Site]:
    """An `else` is idle after a branch that always leaves."""
    first, second = d.statements(node["consequence"]), otherwise(node)
    if first and d.is_a(first[-1], "jump") and second and d.statements(second):
        declares = second.scope is not node.scope and second.scope.bindings
        if not declares and not d.tree.inside(node, d.roles["static"]):
            kept = d.code("if", d.test(node), d.body(node["consequence"]))
            yield d.restate("conditionals", node, d.lines([kept, d.body(second)]))


def negate_if(d: Dialect, node: Node) -> Iterator[Site]:
    if (second := otherwise(node)) and not d.tree.inside(node, d.roles["ordered"]):
        code = d.code("if else", d.negation(d.test(node)), d.body(second), d.body(node["consequence"]))
        yield d.replace("negate", node, code)


def negate_ternary(d: Dialect, node: Node) -> Iterator[Site]:
    test, yes, no = d.ternary(node)
    negated = d.negation(test)
    if not (isinstance(negated, Node) and d.opens_badly(negated)) and not d.tree.inside(node, d.roles["ordered"]):
        yield d.replace("negate", node, d.code("ternary", negated, no, yes))


RULES: list[tuple[str, Rule]] = [
    ("if_statement", if_to_ternary),
    ("if_statement", if_to_and),
    ("if_statement", drop_else),
    ("if_statement", negate_if),
    ("expression_statement", and_to_if),
    ("ternary", ternary_to_if),
    ("ternary", negate_ternary),
]
