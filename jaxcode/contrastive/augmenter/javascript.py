"""The dialect of JavaScript and TypeScript."""

import math
import operator as op
import re
from typing import ClassVar

from jaxcode.contrastive.augmenter import javascript_rules
from jaxcode.contrastive.augmenter.dialect import Constant, Dialect
from jaxcode.contrastive.augmenter.splicing import Level
from jaxcode.syntax.javascript_scopes import IDENTIFIERS, TYPE_WRAPPERS, JavaScriptScopes
from jaxcode.syntax.languages import words
from jaxcode.syntax.scopes import Binding
from jaxcode.syntax.tree import Node

_NUMBER = re.compile(r"(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:e[-+]?\d{1,2})?")  # neither octal nor BigInt
_STRING = re.compile(r"""(["'])([^"'\\]*)\1""")
_ARITHMETIC = {"+": op.add, "-": op.sub, "*": op.mul, "/": op.truediv, "%": math.fmod}
_BITWISE = {"&": op.and_, "|": op.or_, "^": op.xor, "<<": op.lshift, ">>": op.rshift}
_NUMERIC = words("- * / % ** & | ^ << >> >>>")
_NAMELESS = ("arrow_function", "function_expression", "generator_function", "class")  # take their variable's name
_TYPE_SUFFIXES = words("as_expression satisfies_expression non_null_expression")
_FIRST_FIELDS = {
    "binary_expression": "left",
    "ternary_expression": "condition",
    "member_expression": "object",
    "subscript_expression": "object",
    "call_expression": "function",
    "if_statement": "condition",
    "switch_statement": "value",
}


class JavaScript(Dialect):
    scopes_type = JavaScriptScopes
    rules = javascript_rules.RULES
    forms: ClassVar = {
        "and": "&&",
        "or": "||",
        "not": "unary| !$0:unary",
        "ternary": "ternary| $0:or ? $1:assign : $2:assign",
        "statement": "$0;",
        "return": "return $0;",
        "assign": "$0 = $1:assign;",
        "define": "const $0 = $1:assign;",
        "block": "{\n\t$0\n}",
        "if": "if ($0) {\n\t$1\n}",
        "if else": "if ($0) {\n\t$1\n} else {\n\t$2\n}",
    }
    dead_code: ClassVar[tuple[str, ...]] = (
        "const $0 = $1;",
        "let $0 = [$1, $2];",
        "let $0;",
        "if (false) {\n\tlet $0 = $1;\n\t$0 += $2;\n}",
        "for (let $0 = $1; $0 < 0; $0++) {}",
        "void $2;",
    )
    roles: ClassVar = {
        "block": ("statement_block",),
        "loop": ("for_statement", "for_in_statement", "while_statement", "do_statement"),
        "jump": ("return_statement", "throw_statement", "break_statement", "continue_statement"),
        "empty": ("empty_statement",),
        "ternary": ("ternary_expression",),
        "not": ("unary_expression",),
        "arithmetic": ("binary_expression",),
        "comparison": ("binary_expression",),
        "assignment": ("assignment_expression",),
        "compound": ("augmented_assignment_expression",),
        "string": ("string",),
        "literal": ("number", "string", "true", "false", "null"),
        "computed": ("binary_expression", "call_expression", "ternary_expression", "member_expression",
                     "subscript_expression", "new_expression", "template_string", "array", "object"),
        "unmovable": _NAMELESS,
        "static": ("function_declaration", "generator_function_declaration", "function_signature", "enum_declaration",
                   "interface_declaration", "type_alias_declaration", "class_declaration", "ambient_declaration",
                   "abstract_class_declaration", "export_statement", "import_statement"),
        "ordered": (),
        "shorthand": IDENTIFIERS[1:3],
        "closed": ("decorator", "literal_type", "enum_body", "computed_property_name"),
    }  # fmt: skip
    node_levels: ClassVar = {
        "sequence_expression": Level.SEQUENCE,
        "assignment_expression": Level.ASSIGN,
        "augmented_assignment_expression": Level.ASSIGN,
        "arrow_function": Level.ASSIGN,
        "yield_expression": Level.ASSIGN,
        "ternary_expression": Level.TERNARY,
        **dict.fromkeys(("unary_expression", "update_expression", "await_expression", "number"), Level.UNARY),
        **dict.fromkeys(("new_expression", "type_assertion", "instantiation_expression", "jsx_element"), Level.UNARY),
    }
    operator_levels: ClassVar = {
        "??": Level.TERNARY,  # it can't be mixed with the next two
        "||": Level.OR,
        "&&": Level.AND,
        **dict.fromkeys(("|", "^", "&"), Level.BITS),
        **dict.fromkeys(("==", "!=", "===", "!=="), Level.EQUAL),
        **dict.fromkeys(("<", ">", "<=", ">=", "in", "instanceof"), Level.COMPARE),
        **dict.fromkeys(("<<", ">>", ">>>"), Level.SHIFT),
        **dict.fromkeys(("+", "-"), Level.ADD),
        **dict.fromkeys(("*", "/", "%"), Level.MULTIPLY),
        "**": Level.POWER,
    }
    opposites: ClassVar = {"==": "!=", "!=": "==", "===": "!==", "!==": "==="}  # not `<`, because of NaN
    compound_operators = words("+ - * / % << >> >>> & | ^")
    bad_openers = words("{ function class let async")

    def level(self, node: Node) -> int:
        if node.type in _TYPE_SUFFIXES:
            return Level.SEQUENCE  # the grammar doesn't always find how far these reach
        if node.type in ("member_expression", "subscript_expression", "call_expression") and self._is_optional(node):
            return Level.UNARY  # `(a?.b).c` is not `a?.b.c`
        return super().level(node)

    def _is_optional(self, node: Node) -> bool:
        return "?." in self.tree.stream[node.lo : node.hi]

    def test(self, node: Node) -> Node:
        return node["condition"].children[0]

    def is_a(self, node: Node | None, role: str) -> bool:
        while role == "unmovable" and node and node.type in TYPE_WRAPPERS:
            node = node.children[node.type == "type_assertion"]
        return super().is_a(node, role)

    def literal(self, node: Node) -> Constant | None:
        if node.type == "number" and _NUMBER.fullmatch(node.text):
            return float(node.text)
        return match[2] if node.type == "string" and (match := _STRING.fullmatch(node.text)) else None

    def fold(self, operator: str, left: Constant, right: Constant) -> Constant | None:
        a, b = float(left), float(right)
        if operator in _BITWISE and a.is_integer() and b.is_integer() and 0 <= a < 2**31 and 0 <= b < 31:
            bits = _BITWISE[operator](int(a), int(b))
            return bits if bits < 2**31 else None
        if operator not in _ARITHMETIC or (b == 0 and operator in "/%"):
            return None
        value = _ARITHMETIC[operator](a, b)
        if not abs(value) < 2**53 or (value == 0 and math.copysign(1, value) < 0):
            return None
        return int(value) if value.is_integer() else value

    def expression_kind(self, node: Node, depth: int) -> str:
        """Either "number" (undefined too, before a `var` is set) or "primitive"."""
        if node.type == "number":
            return "primitive" if node.text.endswith("n") else "number"
        if node.type in ("string", "template_string", "true", "false", "null"):
            return "primitive"
        if node.type == "parenthesized_expression":
            return self.kind(node.children[0], depth)
        if node.type in ("unary_expression", "update_expression"):
            numeric = node.operator in ("-", "~", "++", "--") and self.kind(node["argument"], depth) == "number"
            return "number" if numeric or node.operator == "+" else "primitive"
        if node.type in ("binary_expression", "augmented_assignment_expression"):
            operator = node.operator if node.type == "binary_expression" else node.operator[:-1]
            if operator in ("&&", "||", "??"):
                return ""
            if operator == "+" or operator in _NUMERIC:
                numbers = [self.kind(child, depth) == "number" for child in node.children]
                if all(numbers) or (any(numbers) and operator != "+"):  # mixed with a BigInt, it would throw
                    return "number"
            return "primitive"
        return ""

    def written_kind(self, write: Node, depth: int) -> str:
        holder = write.parent
        if holder.type in ("variable_declarator", "assignment_expression"):
            value = holder.get("value") or holder.get("right")
            return self.kind(value, depth) if value else ""
        if holder.type in ("update_expression", "augmented_assignment_expression"):
            return self.expression_kind(holder, depth)
        return ""

    def can_rename(self, binding: Binding) -> bool:
        if self.isolated:
            return not binding.pinned
        for write in binding.writes:
            if write.parent.type in self.tree.language.functions and write.field == "name":
                return write.parent.type.endswith("declaration") and self.only_called(binding)
            if self.is_a(write.parent.children[-1], "unmovable") and write.field in ("name", "left", "pattern"):
                return write.parent.type == "variable_declarator" and self.only_called(binding)
        return binding.private

    def is_settled(self, node: Node, during: Node) -> bool:
        """Whether reading `node` can't fail, and gives the same before and after `during` is evaluated."""
        if node.type in self.roles["literal"] or (node.type == "undefined" and node.binding is None):
            return True
        binding = node.binding
        if not binding or not binding.private or binding.volatile or binding.scope.function is not node.scope.function:
            return False
        declaration = binding.declarations[0]
        while declaration.type != "variable_declarator" and declaration.parent is not binding.scope.node:
            declaration = declaration.parent
        if binding.scope.node.type == "for_in_statement":
            declaration = binding.scope.node["right"]
        ready = node.index >= declaration.end and binding.scope.node.type != "switch_body"  # past the dead zone
        return ready and not any(during.holds(write) for write in binding.writes)

    def can_swap(self, left: Node, operator: str, right: Node) -> bool:
        # `<` converts both sides in order, so one must be a primitive already.
        if operator[0] in "<>" and not (self.kind(left) or self.kind(right)):
            return False
        return self.is_settled(left, right) or self.is_settled(right, left)

    def can_compound(self, target: Node, value: Node) -> bool:
        if target.type == "member_expression":
            holder = target["object"]
            return holder.type == "this" or (holder.binding is not None and holder.binding.private)
        if target.type == "subscript_expression":
            binding, index = target["object"].binding, target["index"]
            plain = not index.children and bool(self.kind(index))
            return plain and binding is not None and binding.private
        return target.binding is not None

    def evaluated_first(self, node: Node) -> Node | None:
        if node.type in _FIRST_FIELDS:
            first = node[_FIRST_FIELDS[node.type]]
            # Through a variable, a call would lose its `this` and a chain its short cut.
            chained = first.type in ("member_expression", "subscript_expression", "call_expression")
            return None if chained and node.type != "binary_expression" and self._is_optional(first) else first
        if node.type in ("return_statement", "throw_statement", "expression_statement", "parenthesized_expression"):
            return node.children[0] if node.children and node.field != "function" else None
        if node.type in ("lexical_declaration", "variable_declaration"):
            return node.children[0].get("value")
        return node["argument"] if node.type == "unary_expression" and node.operator in "!-" else None

    def definition(self, statement: Node) -> tuple[Node, Node] | None:
        if statement.type in ("lexical_declaration", "variable_declaration") and len(statement.children) == 1:
            parts = statement.children[0].children
            if len(parts) == 2 and parts[0].type == "identifier" and parts[1].field == "value":
                return parts[0], parts[1]
        return None


class TypeScript(JavaScript):
    """Declines what is harmless at run time but could change what the checker infers."""

    rules = javascript_rules.TYPESCRIPT_RULES
    dead_code = ("const $0 = $1;\nvoid $0;", "for (let $0 = $1; $0 < 0; $0++) {}", "void $2;", "void [$1, $2];")

    def is_misread(self, node: Node) -> bool:
        """`a < b as T` may come as `(a < b) as T`."""
        return bool(node.operator or self.is_a(node, "ternary")) and node.parent.type in _TYPE_SUFFIXES

    def can_fold(self, node: Node) -> bool:
        """A literal has a narrower type than a sum, which must not reach a constant, a comparison or a generic."""
        holder = node.parent.parent if node.parent.type == "parenthesized_expression" else node.parent
        if holder.type == "variable_declarator":
            return self.isolated or holder.parent.kind != "const" or holder.get("type") is not None
        return self.isolated or holder.operator == "+" or holder.operator in _NUMERIC or holder.operator in ("<", ">")

    def can_swap(self, left: Node, operator: str, right: Node) -> bool:
        # In a list, `a < b, c > (d)` would read as a call with type arguments.
        node = left.parent
        while node.type in ("binary_expression", "ternary_expression", "arrow_function", "assignment_expression"):
            node = node.parent
        listed = node.type in ("arguments", "array", "sequence_expression")
        return not (listed and operator in "<>") and super().can_swap(left, operator, right)

    def can_store(self, value: Node) -> bool:
        """Anything else may take its type from its context, or narrow another's."""
        return self.isolated or (value.type == "binary_expression" and value.operator in _NUMERIC)

    def can_short_circuit(self, test: Node, action: Node) -> bool:
        """A call narrows types, or never returns, only as a statement."""
        return self.isolated or action.type in ("update_expression", "augmented_assignment_expression")
