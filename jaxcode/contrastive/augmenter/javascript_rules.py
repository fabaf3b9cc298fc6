"""Rules that only JavaScript and TypeScript have."""

import re
from collections.abc import Iterator

from jaxcode.contrastive.augmenter.dialect import Argument, Dialect, Rule
from jaxcode.contrastive.augmenter.splicing import Code, Level, Site, Span
from jaxcode.syntax.javascript_scopes import IDENTIFIERS
from jaxcode.syntax.languages import words
from jaxcode.syntax.tree import Node

_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_TAKES_ANY_OPERAND = words("""arguments array pair variable_declarator return_statement parenthesized_expression
    ternary_expression assignment_expression augmented_assignment_expression binary_expression arrow_function""")
_ARRAY_CALLBACKS = words("map filter forEach reduce reduceRight some every find findIndex flatMap sort")
_OWN_TO_FUNCTIONS = words("this super arguments await yield")


def upconvert(d: Dialect, node: Node) -> Iterator[Site]:
    parent = node.parent
    if parent.type not in _TAKES_ANY_OPERAND or parent.operator == "**" or node.binding or node.field == "parameter":
        return
    if (node.field == "left" and parent.type != "binary_expression") or parent.type == "parenthesized_expression":
        if parent.field == "condition" and node.type != "undefined" and d.tree.language.name == "javascript":
            yield d.replace("upconvert", node, Code(["1" if node.type == "true" else "0"], Level.UNARY))
        return
    form = {"true": "unary| !0", "false": "unary| !1", "undefined": "unary| void 0"}[node.type]
    # The checker narrows by these literals only as they are usually written.
    if d.tree.language.name == "javascript" or d.isolated or parent.type in ("arguments", "return_statement"):
        yield d.replace("upconvert", node, d.code(form))


def while_to_for(d: Dialect, node: Node) -> Iterator[Site]:
    test = d.test(node)
    form = "for (;;) $1" if test.type == "true" else "for (; $0;) $1"
    yield d.replace("loops", node, d.code(form, test, node["body"]))


def for_to_while(d: Dialect, node: Node) -> Iterator[Site]:
    start, test, step, body = node["initializer"], node["condition"], node.get("increment"), node["body"]
    own = node.scope.bindings.values()
    # Each turn has its own copy of a `let`, which only a closure can tell.
    if node.parent.type == "labeled_statement" or any(binding.captured or binding.pinned for binding in own):
        return
    inner: Argument = d.body(body)
    if step:
        shadowed = body.scope is not node.scope and any(
            name.text in body.scope.bindings for name in d.tree.inside(step, IDENTIFIERS)
        )
        if shadowed or d.continues(node) or d.opens_badly(step) or d.tree.inside(body, d.roles["static"]):
            return
        inner = d.lines([inner, d.code("statement", step)])
    code = d.code("while ($0) {\n\t$1\n}", "true" if test.type == "empty_statement" else test, inner)
    if start.type in _DECLARATIONS:
        code = d.lines([start, code])
    elif start.type != "empty_statement":
        if d.opens_badly(start) or d.is_a(start, "string"):
            return
        code = d.lines([d.code("statement", start), code])
    if own and not (d.in_function_block(node) and all(d.is_unique(binding) for binding in own)):
        yield d.replace("loops", node, d.code("block", code))
    else:
        yield d.restate("loops", node, code)


def increment(d: Dialect, node: Node) -> Iterator[Site]:
    """`i++`, `++i` and `i += 1`, where nothing takes their value."""
    target, operator = node["argument"], node.operator
    if (node.field == "increment" or node.parent.type == "expression_statement") and not d.opens_badly(target):
        if target.type in ("identifier", "member_expression", "subscript_expression"):
            form = f"unary| {operator}$0" if node.lo == target.lo else f"unary| $0{operator}"
            yield d.replace("compound", node, d.code(form, target))
        if d.kind(target) == "number":
            yield d.replace("compound", node, d.code(f"assign| $0 {operator[0]}= 1", target))


def add_one(d: Dialect, node: Node) -> Iterator[Site]:
    unused = node.field == "increment" or node.parent.type == "expression_statement"
    if unused and node.operator in ("+=", "-=") and node["right"].text == "1" and d.kind(node["left"]) == "number":
        yield d.replace("compound", node, d.code(f"unary| $0{node.operator[0] * 2}", node["left"]))


def _declarators(node: Node) -> Span:
    return Span(node.children[0].lo, node.children[-1].hi)


def regroup_declarations(d: Dialect, node: Node) -> Iterator[Site]:
    if node.parent.type not in d.tree.language.blocks:
        return
    keyword, following = node.kind or "var", node.sibling()
    if len(node.children) > 1:
        yield d.replace("declarations", node, d.lines(d.code(f"{keyword} $0;", part) for part in node.children))
    if following and following.type == node.type and following.kind == node.kind:
        merged = d.code(f"{keyword} $0, $1;", _declarators(node), _declarators(following))
        yield d.replace("declarations", node, merged, following)


def change_keyword(d: Dialect, node: Node) -> Iterator[Site]:
    """`const` to `let`; and `var` against `let`, where neither hoisting nor the dead zone can show."""
    bindings = [part.children[0].binding for part in node.children]
    if not all(binding and binding.private and len(binding.declarations) == 1 for binding in bindings):
        return
    whole = node.parent.type == "statement_block" and node.parent.parent.type in d.tree.language.functions
    in_order = whole and all(
        not binding.captured and all(use.index >= part.end for use in binding.uses if use not in binding.declarations)
        for part, binding in zip(node.children, bindings, strict=True)
        if binding
    )
    constant = all(binding and len(binding.writes) == 1 for binding in bindings)
    for new, allowed in (("let", in_order or node.kind == "const"), ("var", in_order)):
        if allowed and new != (node.kind or "var") and (constant or node.kind != "const"):
            yield Site(node.lo, node.lo + 1, Code([new]), "declarations")


def _kind_is_hidden(d: Dialect, function: Node) -> bool:
    """Whether nothing can use `new` on the function, or look at its prototype."""
    holder = function.parent
    if holder.type == "variable_declarator":
        return d.isolated or d.only_called(holder.children[0].binding)
    if holder.type == "parenthesized_expression":
        return holder.field == "function"
    if holder.type == "arguments" and (callee := holder.parent.get("function")) and function.position == 0:
        method = callee.type == "member_expression" and callee["property"].text in _ARRAY_CALLBACKS
        if method and callee["object"].type == "array":
            return True
    return d.isolated and holder.type in ("arguments", "pair", "return_statement", "expression_statement")


def change_function_kind(d: Dialect, node: Node) -> Iterator[Site]:
    parameters, body = node.get("parameters") or node["parameter"], node["body"]
    name = node.get("name")
    if node.type == "function_declaration":
        if not (d.isolated and node.parent is d.tree.root):
            return
    elif name or not _kind_is_hidden(d, node):
        return
    tokens = d.tree.tokens(node)
    prefix = "async " if tokens[0] == "async" and parameters.lo != node.lo else ""
    words_used = _OWN_TO_FUNCTIONS.intersection(tokens) - ({"await"} if prefix else set())
    if words_used or d.tree.inside(node, ["meta_property"]) or node.get("type_parameters"):
        return
    if any(len(binding.declarations) > 1 for binding in node.scope.bindings.values()):
        return
    last = node.get("return_type") or parameters
    signature = d.code("($0)" if parameters.field == "parameter" else "$0", Span(parameters.lo, last.hi))
    if node.type == "arrow_function":
        block = body if body.type == "statement_block" else d.code("block", d.code("return", body))
        yield d.replace("functions", node, d.code(f"{prefix}function $0 $1", signature, block))
    else:
        arrow = d.code(f"assign| {prefix}$0 => $1", signature, body)
        yield d.replace("functions", node, d.code("define", name, arrow) if name else arrow)


def change_arrow_body(d: Dialect, node: Node) -> Iterator[Site]:
    head, body = Span(node.lo, node["body"].lo), node["body"]
    if body.type != "statement_block":
        code = d.code("block", d.code("return", body))
    elif value := d.operand(d.only(body), "return_statement"):
        bare = not d.opens_badly(value) and "in" not in d.tree.tokens(value)  # `in` can't stand in a loop's header
        code = d.code("$0:assign" if bare else "($0)", value)
    else:
        return
    if node.parent.type in _TAKES_ANY_OPERAND | {"expression_statement"} and node.parent.type != "ternary_expression":
        yield d.replace("functions", node, Code([head, *code.pieces], Level.ASSIGN))


def braces(d: Dialect, body: Node) -> Iterator[Site]:
    """Compression drops the braces around one simple statement, and beautification adds them."""
    if not (d.is_a(body.parent, "loop") and body.field == "body") and body.field != "consequence":
        return
    statement = d.only(body)
    if statement and (statement.type == "expression_statement" or d.is_a(statement, "jump")):
        if statement is body:
            yield d.replace("beautify", body, d.code("block", body))
        elif d.tree.stream[statement.hi - 1] == ";":
            # Stopping short of the semicolon shuts out the sites that would make several statements of it.
            yield d.replace("compress", body, Code([Span(statement.lo, statement.hi - 1), ";"]))


def join_statements(d: Dialect, node: Node) -> Iterator[Site]:
    first, following = d.operand(node), node.sibling()
    if first and following and node.parent.type in d.tree.language.blocks and not d.is_directive(node):
        for type, form in (("expression_statement", "$0, $1;"), ("return_statement", "return $0, $1;")):
            second = d.operand(following, type)
            if second and "internal_module" not in (first.type, second.type):
                yield d.replace("compress", node, d.code(form, first, second), following)


def dot_notation(d: Dialect, node: Node) -> Iterator[Site]:
    key, holder = d.literal(node["index"]), node["object"]
    plain = isinstance(key, str) and re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)
    if plain and len(node.children) == 2 and d.tree.tokens(node)[-4] != "?." and holder.type != "number":
        yield Site(holder.hi, node.hi, d.code(".$0", str(key)), "compress")


def erase_type(d: Dialect, node: Node) -> Iterator[Site]:
    if node.type in ("as_expression", "satisfies_expression", "non_null_expression"):
        yield Site(node.children[0].hi, node.hi, Code([]), "compress")
    elif node.parent.type in _ERASABLE or node.parent.type in d.tree.language.functions:
        optional = node.parent.type == "optional_parameter"
        yield Site(node.parent.children[node.position - 1].hi if optional else node.lo, node.hi, Code([]), "compress")


_ERASABLE = words("required_parameter optional_parameter variable_declarator call_expression new_expression")
_SHARED: list[tuple[str, Rule]] = [
    *((type, upconvert) for type in ("true", "false", "undefined")),
    ("while_statement", while_to_for),
    ("for_statement", for_to_while),
    ("update_expression", increment),
    ("compound", add_one),
    *((type, regroup_declarations) for type in _DECLARATIONS),
    *((type, change_function_kind) for type in ("arrow_function", "function_expression", "function_declaration")),
    ("arrow_function", change_arrow_body),
    *((type, braces) for type in ("statement_block", "expression_statement", "jump")),
]
_UNTYPED: list[tuple[str, Rule]] = [
    *((type, change_keyword) for type in _DECLARATIONS),
    ("expression_statement", join_statements),
    ("subscript_expression", dot_notation),
]
_TYPES = words("""type_annotation type_predicate_annotation type_arguments type_parameters as_expression
    satisfies_expression non_null_expression""")


def _if_isolated(rule: Rule) -> Rule:
    return lambda d, node: rule(d, node) if d.isolated else iter(())


RULES = _SHARED + _UNTYPED
TYPESCRIPT_RULES = _SHARED + [
    (type, _if_isolated(rule)) for type, rule in [*_UNTYPED, *((type, erase_type) for type in sorted(_TYPES))]
]
