"""The layouts of the paper's encoders and editors."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from jaxcode.edits import rows
from jaxcode.edits.layouts.example import Action, Draft, Example, Writer, tag
from jaxcode.edits.rows import STOP, Laid
from jaxcode.edits.snippets import WORD, Node, Snippet

# Of items: how the edit treats it, or where it stands; the hash of all its tokens; and the other end of each edge.
MARK, SPAN, EDGES = range(3, 6)
PARENT, SIBLING, PREVIOUS, USE, EQUAL, REPLACED = range(EDGES, EDGES + 6)
COLUMNS = REPLACED + 1
# Of steps: the type of the node whose children are being written, and the hash of all the tokens written.
WITHIN, WRITTEN = range(4, 6)
MARKS = ("equal", "delete", "insert", "replace", "replacement", "inner", "new inner", "preceding", "succeeding")
_NO_STEPS = np.zeros((0, WRITTEN + 1), np.int32)


def symbol(node: Node) -> str:
    return "\0" + node.type


def _item(label: str, mark: str, span: str = "") -> list[int]:
    return [rows.hashed(label), 0, 0, MARKS.index(mark), rows.hashed(span or label), *[-1] * (COLUMNS - EDGES)]


def _array(items: Sequence[list[int]]) -> np.ndarray:
    return np.array(items or [_item(STOP, "equal")], np.int32)


def _diff(example: Example) -> Iterator[tuple[str, int, int]]:
    """For each token, what happens to it, and its old and new place or -1."""
    for kind, old_lo, old_hi, new_lo, new_hi in Levenshtein.opcodes(example.old.tokens, example.new.tokens).as_list():
        for step in range(max(old_hi - old_lo, new_hi - new_lo)):
            yield kind, old_lo + step if kind != "insert" else -1, new_lo + step if kind != "delete" else -1


def bag(example: Example) -> Laid:
    changed = [(old, new) for kind, old, new in _diff(example) if kind != "equal"]
    items = [_item(example.old.tokens[old], "delete") for old, _ in changed if old >= 0]
    return Laid(_array(items + [_item(example.new.tokens[new], "insert") for _, new in changed if new >= 0]), _NO_STEPS)


def aligned(example: Example) -> Laid:
    """A replaced token is followed by its replacement."""
    items = []
    for kind, old, new in _diff(example):
        items.append(_item(example.old.tokens[old] if old >= 0 else example.new.tokens[new], kind))
        if kind == "replace":
            items.append(_item(example.new.tokens[new], "replacement"))
    return Laid(_array(items), _NO_STEPS)


def _graph(snippet: Snippet, first: int, inner: str) -> list[list[int]]:
    """An item for each node, which is numbered from `first`."""
    items = [
        _item(symbol(node), inner, snippet.key(node))
        if node.children or node is snippet.root
        else _item(snippet.tokens[node.lo], "equal")
        for node in snippet.nodes
    ]
    for node in snippet.nodes:
        for number, child in enumerate(node.children):
            items[child.number][PARENT] = first + node.number
            items[child.number][SIBLING] = first + node.children[number - 1].number if number else -1
    previous, uses = -1, dict[str, int]()
    for leaf, token in zip(snippet.leaves, snippet.tokens, strict=True):
        items[leaf.number][PREVIOUS], previous = previous, first + leaf.number
        if leaf.type == "identifier":
            items[leaf.number][USE], uses[token] = uses.get(token, -1), previous
    return items


def joined_trees(example: Example) -> Laid:
    """Both trees, with edges between equal and between replaced tokens, and between their parents if alike."""
    olds, news = _graph(example.old, 0, "inner"), _graph(example.new, len(example.old.nodes), "new inner")
    for kind, old, new in _diff(example):
        if old >= 0:
            olds[(source := example.old.leaves[old]).number][MARK] = MARKS.index(kind)
        if new >= 0:
            item = news[(node := example.new.leaves[new]).number]
            item[MARK] = MARKS.index("replacement" if kind == "replace" else kind)
            if old >= 0:
                item[EQUAL if kind == "equal" else REPLACED] = source.number
                while (source := source.parent).type == (node := node.parent).type and node.depth:
                    same = olds[source.number][SPAN] == news[node.number][SPAN]
                    news[node.number][EQUAL if same else REPLACED] = source.number
    return Laid(_array(olds + news), _NO_STEPS)


class SequenceWriter(Writer):
    """Writes the new snippet token by token. Any token of the old one, or of its context, can be copied."""

    start = Draft((0,))

    def own(self) -> tuple[list[list[int]], list[range]]:
        """The old snippet's items, and the tokens that each stands for."""
        tokens = self.example.old.tokens
        return [_item(token, "equal") for token in tokens], [range(n, n + 1) for n in range(len(tokens))]

    @functools.cached_property
    def _read(self) -> tuple[np.ndarray, list[range | str]]:
        edit, (items, spans) = self.example.edit, self.own()
        pieces: list[range | str] = [*spans]
        for mark, tokens in (
            ("preceding", WORD.findall(edit.preceding)[::-1][: self.context][::-1]),
            ("succeeding", WORD.findall(edit.succeeding)[: self.context]),
        ):
            for number, token in enumerate(tokens):
                items.append(_item(token, mark))
                items[-1][PREVIOUS] = len(items) - 2 if number else -1
            pieces += tokens
        return _array(items), pieces or [range(0)]

    def items(self) -> np.ndarray:
        return self._read[0]

    def actions(self) -> Iterator[Action]:
        yield from (*self.example.new.tokens, STOP)

    def present(self, draft: Draft) -> tuple[int, ...]:
        return (0, 0, 0, -1, draft.state[-1], 0)

    def extend(self, draft: Draft, action: Action) -> Draft:
        """The state is the types of the nodes that are open. `STOP` closes one."""
        state, script = draft.state, draft.script
        if isinstance(action, int):
            piece, written = self._read[1][action], int(self.items()[action, SPAN])
            token, script = written * (isinstance(piece, str) or len(piece) == 1), (*script, piece)
        else:
            token = rows.hashed(action)
            written = token * (action[0] != "\0")
            if written:
                script = (*script, action)
            else:
                state = state[:-1] if action == STOP else (*state, tag(action))
        return Draft(state or (0,), (token, 0, 0, -1, draft.state[-1], written), script, not state)


class TreeWriter(SequenceWriter):
    """Writes the new tree from the top: opens a node of some type, writes a token, copies a subtree, or closes."""

    def own(self) -> tuple[list[list[int]], list[range]]:
        old = self.example.old
        return _graph(old, 0, "inner"), [range(node.lo, node.hi) for node in old.nodes]

    def actions(self) -> Iterator[Action]:
        old, new = self.example.old, self.example.new
        known = {old.key(node): node.number for node in old.nodes}
        todo: list[Node | None] = [None, *reversed(new.root.children)]
        while todo:
            if (node := todo.pop()) is None:
                yield STOP
            elif node.hi - node.lo == 1:
                yield new.tokens[node.lo]
            elif (key := new.key(node)) in known:
                yield known[key]
            else:
                yield symbol(node)
                todo += [None, *reversed(node.children)]
