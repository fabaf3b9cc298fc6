"""Scopes and the variables they bind. Each language's rules for filling them in are beside this file."""

from __future__ import annotations

import dataclasses
import unicodedata
from collections.abc import Iterable

from jaxcode.syntax.tree import Node, Tree


class Scope:
    """`kind` is "top" (a module or namespace), "class", "function" or "block"."""

    def __init__(self, node: Node, parent: Scope | None, kind: str) -> None:
        self.node, self.parent, self.kind = node, parent, kind
        self.bindings: dict[str, Binding] = {}
        self.function: Scope = parent.function if parent and kind == "block" else self  # the nearest that is no block


@dataclasses.dataclass(eq=False, slots=True)
class Binding:
    """A variable, with every identifier that stands for it."""

    name: str
    scope: Scope
    kind: str  # "parameter", "function", "class", "import", or how a variable was declared
    uses: list[Node] = dataclasses.field(default_factory=list)  # every occurrence
    declarations: list[Node] = dataclasses.field(default_factory=list)
    writes: list[Node] = dataclasses.field(default_factory=list)  # declarations included
    pinned: bool = False  # its name has meaning, or it may have uses that aren't listed
    captured: bool = False  # used from an inner function
    volatile: bool = False  # may change during any call

    @property
    def private(self) -> bool:
        """Whether `uses` is all that can ever touch it."""
        return not self.pinned and self.scope.kind in ("function", "block")


class Scopes:
    """The variables of a tree. Sets `scope` on every node, and `binding` on every identifier that has one."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.bindings: list[Binding] = []
        self.identifiers: list[Node] = []  # all that stand for a variable, bound here or not
        self.frozen: set[Node] = set()  # units where code is reached by name at run time
        self.pinned_names: set[str] = set()
        tree.root.scope = Scope(tree.root, None, "top")
        self.resolve()
        for node in self.identifiers:
            # Such a name equals another with a different spelling.
            if "\\" in node.text or not unicodedata.is_normalized("NFKC", node.text):
                self.frozen.add(tree.root)
        self.frozen_nodes = {inner for unit in self.frozen for inner in tree.nodes[unit.index : unit.end]}
        for binding in self.bindings:
            if binding.name in self.pinned_names or (self.frozen and not self.frozen_nodes.isdisjoint(binding.uses)):
                binding.pinned = True

    def resolve(self) -> None:
        raise NotImplementedError

    def declare(self, node: Node, scope: Scope, kind: str) -> Binding:
        binding = scope.bindings.get(node.text)
        if binding is None:
            binding = scope.bindings[node.text] = Binding(node.text, scope, kind)
            self.bindings.append(binding)
        binding.declarations.append(node)
        self.use(node, binding, write=True)
        return binding

    def use(self, node: Node, binding: Binding | None, write: bool) -> None:
        self.identifiers.append(node)
        if binding is not None:
            node.binding = binding
            binding.uses.append(node)
            if write:
                binding.writes.append(node)
            if node.scope.function is not binding.scope.function:
                binding.captured = True
                binding.volatile |= write

    def pin_inside(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.pinned_names.update(inner.text for inner in self.tree.inside(node, ("identifier",)))
