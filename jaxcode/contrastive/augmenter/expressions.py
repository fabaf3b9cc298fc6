"""Rules for expressions, in any language: folding, swapping, compound assignment and temporaries."""

from collections.abc import Iterator

from jaxcode.contrastive.augmenter.dialect import Constant, Dialect, Rule
from jaxcode.contrastive.augmenter.splicing import Code, Level, Site, Span
from jaxcode.syntax.tree import Node

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="} | {same: same for same in ("==", "!=", "===", "!==")}


def _constant(d: Dialect, node: Node) -> Constant | None:
    while node.type == "parenthesized_expression":
        node = node.children[0]
    return d.constants[node] if node in d.constants else d.literal(node)


def fold(d: Dialect, node: Node) -> Iterator[Site]:
    """Relies on inner nodes being visited first."""
    left, right = _constant(d, node["left"]), _constant(d, node["right"])
    if left is None or right is None or isinstance(left, str) != isinstance(right, str):
        return
    if isinstance(left, str):
        value: Constant | None = f"{left}{right}" if node.operator == "+" and len(left) < 200 else None
    else:
        value = d.fold(node.operator, left, right)
    d.constants[node] = value
    holder = node.parent
    while holder.type == "parenthesized_expression":
        holder = holder.parent
    # As a whole statement, a string could become a directive.
    if value is not None and holder.type != "expression_statement" and d.can_fold(node):
        text = f'"{value}"' if isinstance(value, str) else repr(value)
        yield d.replace("fold", node, Code(["-", text[1:]] if text[0] == "-" else [text], Level.POWER))


def swap(d: Dialect, node: Node) -> Iterator[Site]:
    if node.operator in _MIRRORED and len(node.children) == 2:
        left, right = node.children
        if d.can_swap(left, node.operator, right) and not d.opens_badly(right):
            yield d.replace("swap", node, d.operation(right, _MIRRORED[node.operator], left))


def expand_compound(d: Dialect, node: Node) -> Iterator[Site]:
    operator, target, value = node.operator[:-1], node["left"], node["right"]
    if operator in d.compound_operators and d.can_compound(target, value):
        yield d.replace("compound", node, d.code("assign| $0 = $1", target, d.operation(target, operator, value)))


def contract_compound(d: Dialect, node: Node) -> Iterator[Site]:
    target, value = node["left"], node.get("right")
    if value and d.is_a(value, "arithmetic") and value.operator in d.compound_operators and len(node.children) == 2:
        same = d.tree.tokens(target) == d.tree.tokens(value["left"])
        if same and d.can_compound(target, value["right"]) and not (d.tree.language.offside and node.field == "right"):
            yield d.replace("compound", node, d.code(f"assign| $0 {value.operator}= $1:assign", target, value["right"]))


def _first_evaluated(d: Dialect, statement: Node) -> list[Node]:
    """The chain of ever smaller expressions that the statement evaluates before it does anything else."""
    chain: list[Node] = []
    node: Node | None = statement
    while node and len(chain) < 8 and (node := d.evaluated_first(node)):
        chain.append(node)
    return chain


def _substitute(statement: Node, node: Node, piece: Code) -> Code:
    return Code([Span(statement.lo, node.lo), *piece.pieces, Span(node.hi, statement.hi)])


def introduce_temporary(d: Dialect, statement: Node) -> Iterator[Site]:
    # In Python a variable keeps its value alive, which matters unless the function is about to end.
    if d.in_function_block(statement) and (statement.type == "return_statement" or not d.tree.language.offside):
        for node in _first_evaluated(d, statement):
            has_value = node.field != "function" and node is not d.operand(statement)
            if has_value and d.is_a(node, "computed") and d.can_store(node):
                name = d.variable()
                code = d.lines([d.code("define", name, node), _substitute(statement, node, Code([name]))])
                yield d.replace("temporaries", statement, code)
                return


def inline_temporary(d: Dialect, statement: Node) -> Iterator[Site]:
    definition, following = d.definition(statement), statement.sibling()
    if definition is None or following is None or not d.in_function_block(statement):
        return
    name, value = definition
    if not (name.binding and name.binding.private and len(name.binding.uses) == 2 and len(name.binding.writes) == 1):
        return
    if d.is_a(value, "unmovable") or not d.can_store(value) or d.opens_badly(value):
        return
    chain = _first_evaluated(d, following)
    use = chain[-1] if chain else name
    if use is name or use.binding is not name.binding or use.field == "function" or d.operand(following) is use:
        return
    if following.type == "return_statement" or not d.tree.language.offside:
        whole = use.parent is following or use.field == "value" or use.parent.type == "parenthesized_expression"
        code = d.code("$0:assign" if whole else "$0:primary", value)
        yield d.replace("temporaries", statement, _substitute(following, use, code), following)


RULES: list[tuple[str, Rule]] = [
    ("arithmetic", fold),
    ("comparison", swap),
    ("compound", expand_compound),
    ("assignment", contract_compound),
    ("statement", introduce_temporary),
    ("statement", inline_temporary),
]
