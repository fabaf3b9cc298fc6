"""A function without its name, and a name as subwords."""

from collections.abc import Iterable, Sequence

import numpy as np

from jaxcode.contrastive.tasks.data import MOST_TOKENS, Labelled
from jaxcode.syntax import languages
from jaxcode.syntax.subwords import MASK, PAD, Subwords, as_ids, hide_docstrings, split_words
from jaxcode.syntax.tree import Tree

END, JOIN = PAD, MASK  # of a name; before a subword that continues a word
LONGEST = 8  # subwords, with the marks


def hidden(language: str, name: str, code: str, subwords: Subwords) -> np.ndarray:
    """Every token that is the name is masked, as a recursive call would give it away."""
    tree = Tree(code, languages.named(language), lenient=True)
    hide_docstrings(tree)
    bare, mask = name.lstrip("#"), MASK.to_bytes(2, "little")
    forms = {name, bare, f"{bare}_"} if name else set()
    encoded = subwords.encode_stream(tree.stream, tree.language)
    return as_ids(b"".join(mask if item in forms else ids for item, ids in zip(tree.stream, encoded, strict=True)))[
        :MOST_TOKENS
    ]


def is_fixed(name: str) -> bool:
    """By the language."""
    return name == "constructor" or name.endswith("__")


def is_chosen(name: str) -> bool:
    """By a person, and not by a minifier."""
    bare = name.lstrip("#$_")
    return len(bare) > 2 and bare.isascii() and bare.isidentifier() and not is_fixed(name)


def label(language: str, name: str, code: str, subwords: Subwords) -> Labelled | None:
    return (
        Labelled(hidden(language, name, code, subwords), language, code, split_words(name.lstrip("#$")))
        if is_chosen(name)
        else None
    )


def spelled(words: Sequence[str], subwords: Subwords) -> list[int]:
    pieces = ([mark for piece in subwords.best(word) for mark in (JOIN, piece)][1:] for word in words)
    return [*(piece for word in pieces for piece in word), END]


def words_of(ids: Iterable[int], subwords: Subwords) -> list[str]:
    text = " ".join("\0" if id == JOIN else subwords.pieces[id] for id in ids if id != END)
    return text.replace(" \0 ", "").split()


def written(words: Sequence[str], language: str) -> str:
    return "_".join(words) if language == "python" else words[0] + "".join(word.capitalize() for word in words[1:])


def shortened(ids: np.ndarray, length: int) -> np.ndarray:
    """Its start and its end say the most of what a function is for."""
    return ids if len(ids) <= length else np.concatenate([ids[: length - length // 4], ids[-(length // 4) :]])
