"""The plain methods that the network is scored beside."""

from collections.abc import Callable, Sequence
from typing import Any

from jaxcode.edits.layouts import paper
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.rows import HASH
from jaxcode.edits.snippets import Node, Snippet


def bag_of_edits(examples: Sequence[Example]) -> Any:
    """TF-IDF of the tokens that a plain diff inserts and deletes, as sparse unit rows."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    bags = [
        [f"{mark} {token}" for token, mark in paper.bag(each).items[:, [HASH, paper.MARK]].tolist()]
        for each in examples
    ]
    return TfidfVectorizer(analyzer=list).fit_transform(bags)


def anti_unification(example: Example) -> Callable[[Snippet], str]:
    """The smallest subtree that changes is the pattern, and what its replacement has too is a hole."""
    old, new = example.old, example.new
    pattern, template = old.root, new.root
    while pattern.type == template.type and len(pattern.children) == len(template.children):
        pairs = [
            pair
            for pair in zip(pattern.children, template.children, strict=True)
            if old.key(pair[0]) != new.key(pair[1])
        ]
        if len(pairs) != 1 or not pairs[0][0].children:
            break
        pattern, template = pairs[0]
    reused = {new.key(node) for node in new.inside(template) if node.named} - {old.key(pattern)}

    def matches(target: Snippet, site: Node) -> dict[str, Node] | None:
        todo, bound = [(pattern, site)], dict[str, Node]()
        while todo:
            part, node = todo.pop()
            if part.named and (key := old.key(part)) in reused:
                fits = target.key(bound.setdefault(key, node)) == target.key(node)
            elif fits := part.type == node.type and len(part.children) == len(node.children):
                todo += zip(part.children, node.children, strict=True)
                fits = bool(part.children) or old.key(part) == target.key(node)
            if not fits:
                return None
        return bound

    def rewrite(target: Snippet) -> str:
        def filled(site: Node) -> str | None:
            if (bound := matches(target, site)) is None:
                return None
            texts = {key: target.slice(node.lo, node.hi) for key, node in bound.items()}
            return _replaced(new, template, lambda node: texts.get(new.key(node)))

        return target.gaps[0] + _replaced(target, target.root, filled) + target.gaps[-1] * bool(target.tokens)

    return rewrite


def _replaced(snippet: Snippet, top: Node, replacement: Callable[[Node], str | None]) -> str:
    """The text of a node, with the outermost of its nodes that have a replacement replaced."""
    out, place = [], top.lo
    for node in snippet.inside(top):
        if node.lo >= place and node.hi > node.lo and ((text := replacement(node)) is not None or not node.children):
            out += [snippet.gaps[node.lo] * (node.lo > top.lo), snippet.tokens[node.lo] if text is None else text]
            place = node.hi
    return "".join(out)
