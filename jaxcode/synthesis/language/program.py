"""Programs, their one interpreter, and their text form."""

import ast
import dataclasses
import functools
from collections.abc import Iterable, Sequence
from typing import Any

from jaxcode.errors import InputError
from jaxcode.synthesis.language.operation import OPERATIONS, Operation
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.language.patterns import KINDS
from jaxcode.synthesis.language.sources import Column

type Row = Sequence[str]
type Example = tuple[Row, str]
type Piece = tuple[Operation, ...]  # each works on the result of the one before
type Branch = tuple[Piece, ...]  # their results, one after the other

_FIRST_COLUMN = Column(1)


def run(piece: Piece, row: Row) -> str | None:
    value: Any = row if piece[0].role == "source" else row[0] if row else None
    for operation in piece:
        if value is None:
            break
        value = operation(value)
    return value


def tidy(piece: Piece) -> Piece:
    """The first column goes without saying."""
    return piece[1:] if len(piece) > 1 and piece[0] == _FIRST_COLUMN else piece


def is_constant(piece: Piece) -> bool:
    return len(piece) == 1 and isinstance(piece[0], Const)


def is_guard(piece: Piece) -> bool:
    return piece[-1].role == "guard"


def merged(pieces: Iterable[Piece]) -> Branch:
    """With neighbouring constants made one, so that a program has one form."""
    branch: list[Any] = []
    for piece in pieces:
        if branch and is_constant(piece) and is_constant(branch[-1]):
            branch[-1] = (Const(branch[-1][0].text + piece[0].arguments[0]),)
        else:
            branch.append(tidy(piece))
    return tuple(branch)


@dataclasses.dataclass(frozen=True)
class Program:
    """Gives the result of the first branch whose pieces all apply."""

    branches: tuple[Branch, ...]

    @classmethod
    def of(cls, *branches: Iterable[Piece]) -> "Program":
        return cls(tuple(map(merged, branches)))

    @functools.cached_property
    def _folded(self) -> list[list[Any]]:
        """With each constant as its text, which spares a long table half of its calls."""
        return [[piece[0](()) if is_constant(piece) else piece for piece in branch] for branch in self.branches]

    def __call__(self, row: Row) -> str | None:
        for branch in self._folded:
            output = ""
            for piece in branch:
                if (value := piece if type(piece) is str else run(piece, row)) is None:
                    break
                output += value
            else:
                return output
        return None

    def operations(self) -> Iterable[Operation]:
        return (operation for branch in self.branches for piece in branch for operation in piece)

    def columns(self) -> set[int]:
        return {number for branch in self.branches for piece in branch for number in piece[0].columns()}

    def __str__(self) -> str:
        return " or ".join(" + ".join(map(_printed, branch)) or "''" for branch in self.branches)


def _printed(piece: Piece) -> str:
    return repr(piece[0].arguments[0]) if is_constant(piece) else ".".join(map(repr, piece))


def parse(text: str) -> Program:
    """Reads what `str` of a program gives. That is Python's syntax, but is never run as Python."""
    try:
        tree = ast.parse(text.strip(), mode="eval").body
        branches = tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.Or) else [tree]
        return Program.of(*map(_branch, branches))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise InputError(f"not a program: {error}") from None


def _branch(node: ast.expr) -> list[Piece]:
    terms = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        terms.append(node.right)
        node = node.left
    return [piece for term in (node, *reversed(terms)) if (piece := _piece(term))]


def _piece(node: ast.expr) -> Piece:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return (Const(node.value),) if node.value else ()
    if not isinstance(node, ast.Call) or node.keywords or not isinstance(node.func, ast.Attribute | ast.Name):
        raise ValueError(f"expected an operation, not {ast.unparse(node)}")
    inner, name = (
        (_piece(node.func.value), node.func.attr) if isinstance(node.func, ast.Attribute) else ((), node.func.id)
    )
    if name not in OPERATIONS:
        raise ValueError(f"unknown operation {name}")
    kind, arguments = OPERATIONS[name], list(map(_argument, node.args))
    domains = kind.flat_domains()
    if len(arguments) != len(domains) or not all(d.holds(a) for d, a in zip(domains, arguments, strict=True)):
        raise ValueError(f"{name} doesn't take ({', '.join(map(repr, arguments))})")
    if inner and kind.role == "source":
        raise ValueError(f"{name} can only start a piece")
    return (*inner, kind(*arguments))


def _argument(node: ast.expr) -> Any:
    if isinstance(node, ast.Name) and node.id in KINDS:
        return KINDS[node.id]
    if isinstance(node, ast.Call):
        (operation,) = _piece(node)
        return operation
    return ast.literal_eval(node)
