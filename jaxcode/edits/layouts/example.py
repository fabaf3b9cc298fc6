"""An edit that is parsed and aligned on demand, and the writing of one, action by action."""

import abc
import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jaxcode.edits import rows, scripts
from jaxcode.edits.edit import Edit
from jaxcode.edits.rows import Laid
from jaxcode.edits.snippets import Snippet

type Action = str | int  # a symbol to write, or an item to point at


class Example:
    def __init__(self, edit: Edit, spans: Laid | None = None) -> None:
        self.edit, self.spans = edit, spans  # the default layout, which data sets store
        self.changes = edit.before != edit.after

    @classmethod
    def of(cls, like: Edit, old: Snippet, new: Snippet) -> "Example":
        """Of sides that are parsed already."""
        example = cls(like._replace(before=old.text, after=new.text))
        example.old, example.new = old, new
        return example

    @functools.cached_property
    def old(self) -> Snippet:
        return Snippet(self.edit.before, self.edit.language)

    @functools.cached_property
    def new(self) -> Snippet:
        return Snippet(self.edit.after, self.edit.language) if self.changes else self.old

    @functools.cached_property
    def origins(self) -> list[int]:
        return scripts.origins(self.old, self.new)

    @functools.cached_property
    def script(self) -> scripts.Script:
        return scripts.from_origins(self.origins, self.new.tokens)

    @functools.cached_property
    def inserted(self) -> list[str]:
        return [piece for piece in self.script if isinstance(piece, str)]

    @functools.cached_property
    def deleted(self) -> list[str]:
        kept = set(self.origins)
        return [token for place, token in enumerate(self.old.tokens) if place not in kept]


class Draft(NamedTuple):
    state: tuple[int, ...]  # the columns of the next step that are known before it is taken
    last: tuple[int, ...] = ()  # the row of the step before
    script: tuple[range | str, ...] = ()
    done: bool = False


class Writer(abc.ABC):
    """One machine gives both the steps that are taught and those that the beam takes."""

    start: Draft

    def __init__(self, example: Example, context: int) -> None:
        self.example, self.context = example, context

    @abc.abstractmethod
    def items(self) -> np.ndarray: ...

    @abc.abstractmethod
    def actions(self) -> Iterable[Action]:
        """Those that write the example's own edit."""

    @abc.abstractmethod
    def extend(self, draft: Draft, action: Action) -> Draft: ...

    @staticmethod
    def head(action: Action) -> tuple[int, int, int, int]:
        return (rows.hashed(action), 0, 0, -1) if isinstance(action, str) else (0, 0, 0, action)

    def present(self, draft: Draft) -> tuple[int, ...]:
        return (0, 0, 0, -1, *draft.state)

    def lay(self) -> Laid:
        draft, steps = self.start, []
        for action in self.actions():
            draft = self.extend(draft, action)
            steps.append(draft.last)
        return Laid(self.items(), np.array(steps, np.int32))


@functools.lru_cache(4096)
def tag(name: str) -> int:
    return rows.hashed(name) % rows.TAGS
