"""The linear form of programs, and the grammar that keeps a decoder to well-formed ones.

An operation is a head token, which has its name and first arguments, and a token for each further group of arguments.
`Nest` comes before an operation whose result goes to another. `Else` starts the next branch, and `End` closes.
"""

import functools
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from jaxcode.errors import InputError
from jaxcode.synthesis.language import Language, Piece, Program
from jaxcode.synthesis.language.operation import Domain, Operation
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.language.program import is_constant

ASSET = "tokens.json"
END, NEST, ELSE = range(3)

type Token = tuple[str, ...]  # its parts, which the network embeds one by one
type _Options = dict[int, tuple[type[Operation] | None, tuple[Any, ...]]]


def _token(kind: type[Operation], group: int, values: Iterable[Any]) -> Token:
    parts = (f"{domain.label}={value!r}" for domain, value in zip(kind.domains[group], values, strict=False))
    return (*[kind.__name__] * (group == 0), *parts)


def _spellings(language: Language, kind: type[Operation], group: int) -> Iterator[tuple[Token, tuple[Any, ...]]]:
    def values(domain: Domain) -> Iterable[Any]:
        return domain.values if kind is Const else filter(language.allows, domain.values)

    return ((_token(kind, group, each), each) for each in itertools.product(*map(values, kind.domains[group])))


def spell(piece: Piece) -> list[Token]:
    if is_constant(piece):
        return [_token(Const, 0, char) for char in piece[0].arguments[0]]
    tokens: list[Token] = []
    for place, operation in enumerate(piece, 1):
        arguments = iter(operation.arguments)
        tokens += [("Nest",)] * (place < len(piece))
        tokens += [_token(type(operation), group, arguments) for group in range(len(operation.domains))]
    return tokens


class State(NamedTuple):
    """Where the reading of a piece stands."""

    depth: int = 0  # its finished operations
    nested: bool = False  # whether another operation will follow this one
    kind: type[Operation] | None = None  # of the operation that lacks arguments
    group: int = 0


class Draft(NamedTuple):
    """A piece as far as its tokens have been read."""

    state: State = State()
    operations: Piece = ()
    arguments: tuple[Any, ...] = ()


class Vocabulary:
    """A model stores its own list of tokens, and so keeps working when the language grows."""

    def __init__(self, language: Language, stored: str | None = None) -> None:
        self.language, self._kinds = language, [kind for kind in language.operations if kind.sampled]
        if stored is None:
            groups = ((kind, group) for kind in self._kinds for group in range(len(kind.domains)))
            spelled = (token for kind, group in groups for token, _ in _spellings(language, kind, group))
            self.tokens: list[Token] = [("End",), ("Nest",), ("Else",), *dict.fromkeys(spelled)]
        else:
            self.tokens = list(map(tuple, json.loads(stored)))
        self.ids = {token: number for number, token in enumerate(self.tokens)}
        self.of_piece = functools.lru_cache(1 << 14)(self._of_piece)
        self.options: Callable[..., _Options] = functools.cache(self._options)

    @property
    def json(self) -> str:
        return json.dumps(self.tokens, separators=(",", ":"))

    def _of_piece(self, piece: Piece) -> list[int] | None:
        ids: list[Any] = list(map(self.ids.get, spell(piece)))
        return None if None in ids else ids

    def encode(self, program: Program) -> list[int] | None:
        """None for a program with an operation or argument that has no token."""
        ids: list[int] = []
        for branch in program.branches:
            for piece in branch:
                if (own := self.of_piece(piece)) is None:
                    return None
                ids += own
            ids.append(ELSE)
        return [*ids[:-1], END]

    def _options(self, state: State) -> _Options:
        """The tokens that may come next, each with its operation and the arguments that it gives."""
        kinds, marks = [state.kind] if state.kind else self._kinds, []
        if not state.kind:
            if state.depth:
                kinds = [kind for kind in kinds if kind.role != "source" and kind not in self.language.innermost]
            if state.nested:
                kinds = [kind for kind in kinds if kind is not Const and kind.role != "guard"]
            elif state.depth + 2 <= self.language.depth:
                marks.append(NEST)
            if state == State():
                marks += [END, ELSE] if self.language.having("guard") else [END]
        return dict.fromkeys(marks, (None, ())) | {
            self.ids[token]: (kind, values)
            for kind in kinds
            for token, values in _spellings(self.language, kind, state.group)
            if token in self.ids
        }

    def advance(self, draft: Draft, token: int) -> tuple[Draft, Piece | None]:
        """The draft after a token that is one of its options, and the piece if that finishes it."""
        state = draft.state
        kind, values = self.options(state)[token]
        if kind is None:
            return Draft(State(state.depth, token == NEST), draft.operations), None
        arguments = draft.arguments + values
        if state.group + 1 < len(kind.domains):
            return Draft(State(state.depth, state.nested, kind, state.group + 1), draft.operations, arguments), None
        operations = (*draft.operations, kind(*arguments))
        return (Draft(State(state.depth + 1), operations), None) if state.nested else (Draft(), operations)

    def decode(self, ids: Sequence[int]) -> Program:
        branches: list[list[Piece]] = [[]]
        draft = Draft()
        for place, token in enumerate(map(int, ids)):
            if token not in self.options(draft.state):
                raise InputError(f"not a program: token {place + 1} can't stand there")
            if token == END:
                return Program.of(*branches)
            draft, piece = self.advance(draft, token)
            branches[-1] += [piece] if piece else []
            branches += [[]] * (token == ELSE)
        raise InputError("not a program: it has no End")
