"""What the shared rules need to know of a language: a table, and a few questions about values."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import ClassVar

from jaxcode.contrastive.augmenter.splicing import Code, Fresh, Hole, Level, Piece, Site, Span, compile_form
from jaxcode.syntax.scopes import Binding, Scopes
from jaxcode.syntax.tree import Node, Tree

type Argument = Node | Code | Span | Fresh | str
type Constant = int | float | str
type Rule = Callable[[Dialect, Node], Iterator[Site]]
_MAX_INFERENCE_DEPTH = 40


class Dialect:
    """A subclass fills in the table; an instance answers for one program.

    An `isolated` program is one that nothing else will look into, so its outward names, its type annotations and the
    kind of each of its functions may change too.
    """

    scopes_type: ClassVar[type[Scopes]]
    forms: ClassVar[Mapping[str, str]]  # see `compile_form`
    dead_code: ClassVar[tuple[str, ...]]  # forms over a new variable, a number and another number
    roles: ClassVar[Mapping[str, tuple[str, ...]]]  # the node types behind each word that the rules use
    node_levels: ClassVar[Mapping[str, Level]]
    operator_levels: ClassVar[Mapping[str, Level]]
    opposites: ClassVar[Mapping[str, str]]  # comparisons that are always each other's negation
    compound_operators: ClassVar[frozenset[str]]
    bad_openers: ClassVar[frozenset[str]] = frozenset()  # tokens that can't start an expression statement
    rules: ClassVar[list[tuple[str, Rule]]]  # its own, each with a role or node type

    def __init__(self, tree: Tree, isolated: bool) -> None:
        self.tree, self.isolated = tree, isolated
        self.scopes = self.scopes_type(tree)
        self.fresh: list[Fresh] = []
        self.constants: dict[Node, Constant | None] = {}
        self._kinds: dict[Binding, str] = {}
        self._assumed: tuple[Binding | None, str] = (None, "")

    # Questions that each language answers for itself.

    def literal(self, node: Node) -> Constant | None:
        """The value of a plainly written number, or the text between a plain string's quotes."""
        raise NotImplementedError

    def fold(self, operator: str, left: Constant, right: Constant) -> Constant | None:
        raise NotImplementedError

    def expression_kind(self, node: Node, depth: int) -> str:
        """What the value is sure to be, in the dialect's own words; "" if nothing is sure."""
        raise NotImplementedError

    def written_kind(self, write: Node, depth: int) -> str:
        raise NotImplementedError

    def can_rename(self, binding: Binding) -> bool:
        raise NotImplementedError

    def can_swap(self, left: Node, operator: str, right: Node) -> bool:
        raise NotImplementedError

    def can_compound(self, target: Node, value: Node) -> bool:
        """Whether `target += value` and `target = target + value` mean the same."""
        raise NotImplementedError

    def is_misread(self, node: Node) -> bool:
        """Whether the grammar may have grouped this node otherwise than the language does."""
        return False

    def can_fold(self, node: Node) -> bool:
        return True

    def can_store(self, value: Node) -> bool:
        """Whether the value is the same, and compiles the same, with or without a variable in between."""
        return True

    def can_short_circuit(self, test: Node, action: Node) -> bool:
        """Whether `if test: action` and `test and action` mean the same."""
        return True

    def evaluated_first(self, node: Node) -> Node | None:
        """The child whose evaluation is the first thing that `node` does, and that it does once."""
        raise NotImplementedError

    def definition(self, statement: Node) -> tuple[Node, Node] | None:
        """The name and value of a statement that only gives a variable its value."""
        raise NotImplementedError

    # Reading the tree.

    def is_a(self, node: Node | None, role: str) -> bool:
        return node is not None and node.type in self.roles[role]

    def level(self, node: Node) -> int:
        if node.type in self.node_levels:
            return self.node_levels[node.type]
        return self.operator_levels.get(node.operator, Level.PRIMARY)

    def kind(self, node: Node, depth: int = 0) -> str:
        """As `expression_kind`, seeing through private variables that only ever hold one kind of value."""
        if depth > _MAX_INFERENCE_DEPTH:
            return ""
        binding = node.binding
        if binding is None:
            return self.expression_kind(node, depth + 1)
        if binding is self._assumed[0]:
            return self._assumed[1]
        if binding not in self._kinds:
            self._kinds[binding] = ""  # what other variables see of it meanwhile
            if binding.private and binding.kind != "parameter":
                outer, self._assumed = self._assumed, (None, "")
                first = self.written_kind(binding.writes[0], depth + 1)
                self._assumed = (binding, first)
                if first and all(self.written_kind(write, depth + 1) == first for write in binding.writes[1:]):
                    self._kinds[binding] = first
                self._assumed = outer
        return self._kinds[binding]

    def test(self, node: Node) -> Node:
        """The condition of an `if` or a loop, without the parentheses that the statement itself requires."""
        return node["condition"]

    def ternary(self, node: Node) -> tuple[Node, Node, Node]:
        return node["condition"], node["consequence"], node["alternative"]

    def statements(self, body: Node) -> list[Node]:
        return body.children if self.is_a(body, "block") else [body]

    def only(self, body: Node | None) -> Node | None:
        return statements[0] if body and len(statements := self.statements(body)) == 1 else None

    def operand(self, statement: Node | None, type: str = "expression_statement") -> Node | None:
        """The one expression of a statement of that type."""
        if statement is None or statement.type != type or len(statement.children) != 1:
            return None
        return None if "," in self.tree.stream[statement.children[0].hi : statement.hi] else statement.children[0]

    def is_directive(self, statement: Node | None) -> bool:
        """Whether it would be a docstring or a "use strict" if it came first."""
        value = self.operand(statement)
        while value and value.type == "parenthesized_expression":
            value = value.children[0]
        return self.is_a(value, "string")

    def in_function_block(self, statement: Node) -> bool:
        return statement.scope.function.kind == "function" and self.is_a(statement.parent, "block")

    def only_called(self, binding: Binding | None) -> bool:
        """Whether a function is defined once and then only called, so that nothing can see its name or its kind."""
        if binding is None or not binding.private or len(binding.writes) != 1:
            return False
        reads = (use for use in binding.uses if use is not binding.writes[0])
        return all(use.field == "function" and use.parent.type in ("call", "call_expression") for use in reads)

    @functools.cached_property
    def name_counts(self) -> collections.Counter[str]:
        return collections.Counter(node.text for node in self.scopes.identifiers)

    def is_unique(self, binding: Binding) -> bool:
        """Whether no other variable has its name, so that it can move to a wider scope."""
        return self.name_counts[binding.name] == len(binding.uses)

    def opens_badly(self, node: Node) -> bool:
        return self.tree.stream[node.lo] in self.bad_openers

    def continues(self, loop: Node) -> bool:
        """Whether some `continue` may lead to this loop."""
        for jump in self.tree.inside(loop, ["continue_statement"]):
            if jump.children:
                return True
            while not (jump.field == "body" and self.is_a(jump.parent, "loop")):
                jump = jump.parent
                if jump is loop:
                    return True
            if jump.parent is loop:
                return True
        return False

    # Writing code.

    def code(self, form: str, *arguments: Argument) -> Code:
        """Fills in a form, given by its name in the table or in full."""
        template, level = compile_form(self.forms.get(form, form))
        pieces: list[Piece] = []
        for piece in template:
            if type(piece) is not Hole:
                pieces.append(piece)  # type: ignore[arg-type]
                continue
            argument = arguments[piece.argument]
            if isinstance(argument, Node):
                pieces.append(Span(argument.lo, argument.hi, self.level(argument), piece.need))
            elif isinstance(argument, Code):
                pieces += ["(", *argument.pieces, ")"] if argument.level < piece.need else argument.pieces
            else:
                pieces.append(argument)
        return Code(pieces, level)

    def operation(self, left: Argument, operator: str, right: Argument) -> Code:
        level = self.operator_levels[operator]
        return self.code(
            f"{level.name.lower()}| $0:{level.name.lower()} {operator} $1:{Level(level + 1).name.lower()}", left, right
        )

    def negation(self, test: Node) -> Argument:
        if self.is_a(test, "not") and test.operator in ("", "!"):
            return test["argument"]
        if self.is_a(test, "comparison") and test.operator in self.opposites and len(test.children) == 2:
            return self.operation(test.children[0], self.opposites[test.operator], test.children[1])
        return self.code("not", test)

    def body(self, body: Node) -> Span:
        """The statements of a body, without braces."""
        statements = self.statements(body)
        return Span(statements[0].lo, statements[-1].hi) if statements else Span(body.lo, body.lo)

    def lines(self, statements: Iterable[Argument]) -> Code:
        codes = [self.code("\n$0" if number else "$0", statement) for number, statement in enumerate(statements)]
        return Code([piece for code in codes for piece in code.pieces])

    def variable(self) -> Fresh:
        self.fresh.append(Fresh())
        return self.fresh[-1]

    def replace(self, transform: str, node: Node, code: Code, last: Node | None = None) -> Site:
        """A site for `node`, or for the siblings from it to `last`."""
        return Site(node.lo, (last or node).hi, code, transform)

    def restate(self, transform: str, statement: Node, code: Code, last: Node | None = None) -> Site:
        """As `replace`, for statements. Outside a block they get braces, which also keeps an `else` with its `if`."""
        if statement.parent.type not in self.tree.language.blocks:
            code = self.code("block", code)
        return self.replace(transform, statement, code, last)

    def remove(self, transform: str, first: Node, last: Node | None = None) -> Iterator[Site]:
        """Removes statements from a block. Ranges overlap so that the block can't be emptied."""
        last = last or first
        if before := first.sibling(-1):
            if not self.is_directive(last.sibling()):
                yield Site(before.hi, last.hi, Code([]), transform)
        elif (after := last.sibling()) and not self.is_directive(after):
            yield Site(first.lo, after.lo, Code([]), transform)
