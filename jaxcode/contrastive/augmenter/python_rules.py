"""Rules that only Python has."""

from collections.abc import Iterator

from jaxcode.contrastive.augmenter.dialect import Argument, Dialect, Rule
from jaxcode.contrastive.augmenter.splicing import Code, Level, Site, Span
from jaxcode.syntax.tree import Node

NAMED_AFTER_THEIR_FUNCTION = ("yield", "lambda", "function_definition", "class_definition", "generator_expression")


def upconvert(d: Dialect, node: Node) -> Iterator[Site]:
    truth = node.type == "true"
    if node.field == "condition":
        yield d.replace("upconvert", node, Code([str(int(truth))], Level.UNARY))
    elif node.parent.type in ("assignment", "return_statement", "argument_list", "keyword_argument"):
        yield d.replace("upconvert", node, d.code("not", str(int(not truth))))


def while_to_break(d: Dialect, node: Node) -> Iterator[Site]:
    test, statements = d.test(node), node["body"].children
    if node.get("alternative") or not statements:
        return
    first = statements[0]
    if test.type != "true":
        code = d.code("while True:\n\tif $0:assign:\n\t\tbreak\n\t$1", d.negation(test), d.body(node["body"]))
        yield d.replace("loops", node, code)
    elif first.type == "if_statement" and len(statements) > 1 and not first.get("alternative"):
        if (leave := d.only(first["consequence"])) and leave.type == "break_statement":
            rest = Span(statements[1].lo, statements[-1].hi)
            yield d.replace("loops", node, d.code("while $0:assign:\n\t$1", d.negation(d.test(first)), rest))


def range_to_while(d: Dialect, node: Node) -> Iterator[Site]:
    """The counter ends one higher, so nothing outside the loop may read it."""
    counter, call, binding = node["left"], node["right"], node["left"].binding
    if not (binding and len(binding.writes) == 1 and d.kind(counter) == "int" and not binding.captured):
        return
    if node.get("alternative") or d.continues(node) or d.tree.stream[node.lo] == "async":
        return
    bounds = call["arguments"].children
    inside = all(use is counter or node["body"].holds(use) for use in binding.uses)
    if inside and len(bounds) in (1, 2) and all(d.kind(bound) == "int" for bound in bounds):
        start: Argument = bounds[0] if len(bounds) == 2 else "0"
        form = "$0 = $1\n$2 = $3\nwhile $0 < $2:\n\t$4\n\t$0 += 1"
        yield d.replace("loops", node, d.code(form, counter, start, d.variable(), bounds[-1], d.body(node["body"])))


def comprehension_to_loop(d: Dialect, node: Node) -> Iterator[Site]:
    """Only in a `return`, after which the loop's variables keep nothing alive."""
    statement, (element, *clauses) = node.parent, node.children
    own = element.scope.bindings.values()
    if statement.type != "return_statement" or not all(b.private and not b.captured and d.is_unique(b) for b in own):
        return
    if {"async", "super", ":=", "yield"}.intersection(d.tree.tokens(node)) or d.opens_badly(element):
        return
    # Out of the brackets, a line break would end the statement.
    if any(not isinstance(item, str) and "\n" in item[1] for item in d.tree.stream[node.lo : node.hi]):
        return
    result = d.variable()
    code = d.code("$0.append($1)", result, element)
    for clause in reversed(clauses):
        code = d.code("$0:\n\t$1", clause, code)
    yield d.replace("loops", statement, d.code("$0 = []\n$1\nreturn $0", result, code))


def _private_definition(d: Dialect, statement: Node | None) -> tuple[Node, Node] | None:
    definition = d.definition(statement) if statement else None
    return definition if definition and definition[0].binding and definition[0].binding.private else None


def _is_inert(d: Dialect, value: Node) -> bool:
    """Whether evaluating it earlier or later can make no difference."""
    return (d.is_a(value, "literal") or value.type in ("list", "dictionary", "tuple")) and not value.children


def regroup_assignments(d: Dialect, statement: Node) -> Iterator[Site]:
    following = statement.sibling()
    if (first := _private_definition(d, statement)) and (second := _private_definition(d, following)):
        if _is_inert(d, second[1]) and not d.is_a(first[1], "unmovable") and not d.opens_badly(first[1]):
            code = d.code("$0, $1 = $2:assign, $3", first[0], second[0], first[1], second[1])
            yield d.replace("declarations", statement, code, following)
    node = d.operand(statement)
    if (
        node
        and node.type == "assignment"
        and [part.type for part in node.children] == ["pattern_list", "expression_list"]
    ):
        names, values = (part.children for part in node.children)
        private = all(name.binding and name.binding.private for name in names)
        if private and len(names) == len(values) and all(_is_inert(d, value) for value in values[1:]):
            if not d.opens_badly(values[0]):
                pairs = zip(names, values, strict=True)
                yield d.replace("declarations", statement, d.lines(d.code("assign", *pair) for pair in pairs))


def lambda_to_def(d: Dialect, node: Node) -> Iterator[Site]:
    statement = node.parent.parent
    definition = d.definition(statement)
    if (
        definition
        and d.only_called(definition[0].binding)
        and len(d.tree.inside(node, NAMED_AFTER_THEIR_FUNCTION)) == 1
    ):
        parameters = node.get("parameters") or Code([])
        code = d.code("def $0($1):\n\treturn $2:assign", definition[0], parameters, node["body"])
        yield d.replace("functions", statement, code)


def def_to_lambda(d: Dialect, node: Node) -> Iterator[Site]:
    name, parameters = node["name"], node["parameters"]
    value = d.operand(d.only(node["body"]), "return_statement")
    plain = len(node.children) == 3 and node.parent.type == "block" and d.tree.stream[node.lo] == "def"
    if value and plain and d.only_called(name.binding) and not d.opens_badly(value):
        simple = all(parameter.type == "identifier" for parameter in parameters.children)
        if simple and len(d.tree.inside(node, NAMED_AFTER_THEIR_FUNCTION)) == 1:
            names = ", ".join(f"${number + 2}" for number in range(len(parameters.children)))
            if len(parameters.children) < 8:
                form = f"$0 = lambda {names}".rstrip() + ": $1:assign"
                yield d.replace("functions", node, d.code(form, name, value, *parameters.children))


def erase_annotation(d: Dialect, node: Node) -> Iterator[Site]:
    before = node.sibling(-1)
    annotates = node.parent.type in ("typed_parameter", "typed_default_parameter", "function_definition")
    if d.isolated and before and annotates:
        yield Site(before.hi, node.hi, Code([]), "compress")


RULES: list[tuple[str, Rule]] = [
    ("true", upconvert),
    ("false", upconvert),
    ("while_statement", while_to_break),
    ("for_statement", range_to_while),
    ("list_comprehension", comprehension_to_loop),
    ("expression_statement", regroup_assignments),
    ("lambda", lambda_to_def),
    ("function_definition", def_to_lambda),
    ("type", erase_annotation),
]
