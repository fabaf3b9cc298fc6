"""The dialect of Python."""

import operator as op
import re
from typing import ClassVar

from jaxcode.contrastive.augmenter import python_rules
from jaxcode.contrastive.augmenter.dialect import Constant, Dialect
from jaxcode.contrastive.augmenter.splicing import Level
from jaxcode.syntax.languages import words
from jaxcode.syntax.python_scopes import PythonScopes
from jaxcode.syntax.scopes import Binding
from jaxcode.syntax.tree import Node

_INTEGER = re.compile(r"0|[1-9]\d{0,17}")
_FLOAT = re.compile(r"\d{1,17}\.\d+")
_STRING = re.compile(r"""(["'])([^"'\\]*)\1""")
# No `&` or `^`: the grammar ranks those two the wrong way round.
_ARITHMETIC = {"+": op.add, "-": op.sub, "*": op.mul, "/": op.truediv, "//": op.floordiv, "%": op.mod}
_FIRST_FIELDS = {"binary_operator": "left", "attribute": "object", "subscript": "value", "call": "function"}


class Python(Dialect):
    scopes_type = PythonScopes
    rules = python_rules.RULES
    forms: ClassVar = {
        "and": "and",
        "or": "or",
        "not": "not| not $0:not",
        "ternary": "ternary| $1:or if $0:or else $2:ternary",
        "statement": "$0:assign",
        "return": "return $0:assign",
        "assign": "$0 = $1:assign",
        "define": "$0 = $1:assign",
        "block": "$0",
        "if": "if $0:assign:\n\t$1",
        "if else": "if $0:assign:\n\t$1\nelse:\n\t$2",
    }
    dead_code = (
        "$0 = $1",
        "$0 = [$1, $2]",
        "$0 = None",
        "if False:\n\t$0 = $1\n\t$0 += $2",
        "for $0 in ():\n\tpass",
        "pass",
    )
    roles: ClassVar = {
        "block": ("block",),
        "loop": ("for_statement", "while_statement"),
        "jump": ("return_statement", "raise_statement", "break_statement", "continue_statement"),
        "empty": ("pass_statement",),
        "ternary": ("conditional_expression",),
        "not": ("not_operator",),
        "arithmetic": ("binary_operator",),
        "comparison": ("comparison_operator",),
        "assignment": ("assignment",),
        "compound": ("augmented_assignment",),
        "string": ("string", "concatenated_string"),
        "literal": ("integer", "float", "string", "true", "false", "none"),
        "computed": ("binary_operator", "boolean_operator", "comparison_operator", "call", "conditional_expression",
                     "attribute", "subscript", "list", "dictionary", "list_comprehension", "not_operator"),
        "unmovable": ("assignment", "augmented_assignment", "list_splat"),
        "static": ("yield", "global_statement", "nonlocal_statement", "case_clause", "type_alias_statement"),
        "ordered": ("global_statement", "nonlocal_statement", "named_expression"),
        "shorthand": (),
        "closed": ("type", "case_pattern", "decorator", "with_clause", "print_statement", "as_pattern"),
    }  # fmt: skip
    node_levels: ClassVar = {
        **dict.fromkeys(("expression_list", "pattern_list", "yield", "named_expression"), Level.SEQUENCE),
        "lambda": Level.ASSIGN,
        "conditional_expression": Level.TERNARY,
        "not_operator": Level.NOT,
        "comparison_operator": Level.NOT,  # comparisons chain, so one inside another needs parentheses
        **dict.fromkeys(("unary_operator", "await"), Level.POWER),
        **dict.fromkeys(("integer", "float"), Level.UNARY),
    }
    operator_levels: ClassVar = {
        "or": Level.OR,
        "and": Level.AND,
        **dict.fromkeys(("<", ">", "<=", ">=", "==", "!=", "is", "is not", "in", "not in"), Level.BITS),
        **dict.fromkeys(("|", "^", "&"), Level.EQUAL),
        **dict.fromkeys(("<<", ">>"), Level.SHIFT),
        **dict.fromkeys(("+", "-"), Level.ADD),
        **dict.fromkeys(("*", "/", "//", "%", "@"), Level.MULTIPLY),
        "**": Level.POWER,
    }
    opposites: ClassVar = {"is": "is not", "is not": "is", "in": "not in", "not in": "in"}  # `==` can be overridden
    compound_operators = frozenset(_ARITHMETIC)
    bad_openers = words("*")

    def is_misread(self, node: Node) -> bool:
        """`x := a if b else c` comes as a conditional whose first part is `x := a`."""
        return node.type == "conditional_expression" and node.children[0].type == "named_expression"

    def level(self, node: Node) -> int:
        return Level.SEQUENCE if self.is_misread(node) else super().level(node)

    def ternary(self, node: Node) -> tuple[Node, Node, Node]:
        yes, test, no = node.children
        return test, yes, no

    def is_builtin(self, node: Node, name: str) -> bool:
        return node.text == name and node.binding is None and not self.tree.by_type.get("wildcard_import")

    def literal(self, node: Node) -> Constant | None:
        if node.type == "integer" and _INTEGER.fullmatch(node.text):
            return int(node.text)
        if node.type == "float" and _FLOAT.fullmatch(node.text):
            return float(node.text)
        return match[2] if node.type == "string" and (match := _STRING.fullmatch(node.text)) else None

    def fold(self, operator: str, left: Constant, right: Constant) -> Constant | None:
        if operator not in _ARITHMETIC or (right == 0 and operator not in "+-*"):
            return None
        value = _ARITHMETIC[operator](left, right)
        return value if abs(value) < 2**63 else None

    def expression_kind(self, node: Node, depth: int) -> str:
        """One of "int", "float" and "str": exactly those types, none of which changes in place."""
        if node.type in ("integer", "float"):
            return "" if node.text[-1] in "jJ" else {"integer": "int", "float": "float"}[node.type]
        if node.type == "string":
            return "str" if node.text[:1] in ("'", '"') else ""
        if node.type in ("parenthesized_expression", "unary_operator"):
            return self.kind(node.children[0], depth)
        if node.type == "call":
            return "int" if self.is_builtin(node["function"], "len") or self.is_builtin(node["function"], "ord") else ""
        if node.type in ("binary_operator", "augmented_assignment") and node.operator.rstrip("=") in _ARITHMETIC:
            kinds = {self.kind(child, depth) for child in node.children}
            if kinds <= {"int", "float"}:
                return "float" if "float" in kinds or node.operator.rstrip("=") == "/" else "int"
            return "str" if kinds == {"str"} and node.operator[0] == "+" else ""
        return ""

    def written_kind(self, write: Node, depth: int) -> str:
        holder = write.parent
        value = holder.get("right")
        if value is None or write.field != "left":
            return ""
        if holder.type == "for_statement":
            return "int" if value.type == "call" and self.is_builtin(value["function"], "range") else ""
        if holder.type == "augmented_assignment":
            return self.expression_kind(holder, depth)
        return self.kind(value, depth) if holder.type == "assignment" else ""

    def can_rename(self, binding: Binding) -> bool:
        if self.isolated:
            return not binding.pinned and binding.scope.kind != "class" and binding.name not in ("self", "cls")
        for write in binding.writes:
            if write.parent.type == "function_definition":
                return self.only_called(binding) and not self._exposes_name(write.parent)
        return binding.private and binding.kind != "parameter"

    def _exposes_name(self, function: Node) -> bool:
        """A decorator sees it; so does a generator, a coroutine, or the qualified name of anything defined inside."""
        inner = self.tree.inside(function["body"], python_rules.NAMED_AFTER_THEIR_FUNCTION)
        return bool(inner) or function.parent.type == "decorated_definition" or self.tree.stream[function.lo] == "async"

    def can_swap(self, left: Node, operator: str, right: Node) -> bool:
        """An int or a str defers to the other side's method, whichever side that is on."""
        if any(isinstance(self.literal(side), int | str) for side in (left, right)):
            return not self.opens_badly(left)
        return not left.children and not right.children and bool(self.kind(left) and self.kind(right))

    def can_compound(self, target: Node, value: Node) -> bool:
        return target.binding is not None and bool(self.kind(target)) and not self.is_a(value, "unmovable")

    def can_short_circuit(self, test: Node, action: Node) -> bool:
        """As a value, a compound condition would be asked for its truth twice."""
        while test.type in ("parenthesized_expression", "not_operator"):
            test = test.children[0]
        compound = test.type in ("boolean_operator", "conditional_expression") or len(test.children) > 2
        return action.type == "call" and not compound

    def evaluated_first(self, node: Node) -> Node | None:
        if node.type == "return_statement":
            return self.operand(node, "return_statement")
        return node[_FIRST_FIELDS[node.type]] if node.type in _FIRST_FIELDS and not self.opens_badly(node) else None

    def can_store(self, value: Node) -> bool:
        return not self.opens_badly(value)

    def definition(self, statement: Node) -> tuple[Node, Node] | None:
        node = self.operand(statement)
        if node and node.type == "assignment" and len(node.children) == 2:
            name, value = node.children
            if name.type == "identifier" and value.field == "right":
                return name, value
        return None
