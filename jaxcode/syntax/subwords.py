"""The subword tokenizer: a unigram model over the lower-case words of each token.

Layout, comments and docstrings aren't read. Where indentation has meaning, it is read as `;` and `}`.
"""

import functools
import json
import math
import random
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import tokenizers

from jaxcode.errors import InputError
from jaxcode.syntax.languages import Language
from jaxcode.syntax.tree import LINE, SHALLOWER, Item, Tree

TOKENIZER = "tokenizer.json"
PAD, UNKNOWN, MASK = range(3)
_RESERVED = ["<pad>", "<unk>", "<mask>", *(f"<0x{byte:02X}>" for byte in range(256))]
MIN_VOCABULARY, MAX_VOCABULARY = 512, 1 << 16
_WORD = re.compile(r"[A-Z]?[a-z]{1,24}|[A-Z]{1,24}(?![a-z])|\d{1,8}|[^\W\d_A-Za-z]{1,8}|[-+*/%<>=!&|^?.]{1,3}|[^\s_]")
_MAX_WORDS_A_TOKEN = 48  # so that a blob in a string doesn't crowd out the code
_MAX_CACHED = 1 << 18


def split_words(text: str) -> list[str]:
    """`parseHTTP_2` gives parse, http and 2."""
    return [word.lower() for word in _WORD.findall(text.replace("'", '"'))] or ["_"]


def hide_docstrings(tree: Tree) -> None:
    """Empties each statement that is only a string."""
    for statement in tree.of_type(["expression_statement"]):
        if len(statement.children) == 1 and statement.children[0].type == "string" and statement.children[0].text:
            tree.stream[statement.children[0].lo] = '""'


class _Cache(dict[Item, bytes]):
    """The ids of each token, as bytes. Code repeats its tokens so much that encoding is mostly joining these."""

    def __init__(self, subwords: "Subwords", offside: bool) -> None:
        self.subwords, self.offside = subwords, offside

    def __missing__(self, item: Item) -> bytes:
        if len(self) > _MAX_CACHED:
            self.clear()
        text = item if isinstance(item, str) else {LINE: ";", SHALLOWER: "}"}.get(item[0], "") * self.offside
        words = _leading_words(text) if text else []
        self[item] = encoded = _as_bytes(id for word in words for id in self.subwords.best(word))
        return encoded


class Subwords:
    def __init__(self, text: str) -> None:
        """Reads the contents of a `tokenizer.json`."""
        self.json = text
        self._model = tokenizers.Tokenizer.from_str(text).model
        self.pieces, scores = zip(*json.loads(text)["model"]["vocab"], strict=True)
        self.log_probabilities = np.array(scores, np.float32)
        self._scores = {piece: (id, scores[id]) for id, piece in enumerate(self.pieces) if id >= len(_RESERVED)}
        self._caches = {offside: _Cache(self, offside) for offside in (False, True)}
        self._lattice = functools.lru_cache(_MAX_CACHED >> 2)(self._lattice_of)

    @classmethod
    def load(cls, folder: Path) -> "Subwords":
        path = folder / TOKENIZER
        try:
            return cls(path.read_text(encoding="utf-8"))
        except Exception as error:  # the library raises nothing narrower
            raise InputError(f"{path}: can't be read ({error})") from None

    @classmethod
    def train(cls, counts: Mapping[str, int], size: int) -> "Subwords":
        """Byte-pair merges propose the pieces, and counting gives their probabilities.

        The library's own unigram trainer gives another result on every run.
        """
        if not MIN_VOCABULARY <= size <= MAX_VOCABULARY:
            raise InputError(f"vocab_size must lie between {MIN_VOCABULARY} and {MAX_VOCABULARY}, but is {size}")
        common = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:200_000]
        merger = tokenizers.Tokenizer(tokenizers.models.BPE())
        merger.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        trainer = tokenizers.trainers.BpeTrainer(vocab_size=size - len(_RESERVED), show_progress=False)
        merger.train_from_iterator(
            (f"{word} " * math.isqrt(count) for word, count in common if word.isascii()), trainer
        )
        uses = Counter(dict.fromkeys(merger.get_vocab(), 1))
        for word, count in common:
            for token in merger.model.tokenize(word) if word.isascii() else ():
                uses[token.value] += count
        total = uses.total() + 1
        vocabulary = [(piece, 1) for piece in _RESERVED] + sorted(uses.items(), key=lambda item: (-item[1], item[0]))
        scored = [(piece, round(math.log(count / total), 4)) for piece, count in vocabulary]
        return cls(tokenizers.Tokenizer(tokenizers.models.Unigram(scored, UNKNOWN, True)).to_str())

    def best(self, word: str) -> list[int]:
        return [token.id for token in self._model.tokenize(word)]

    def sample(self, word: str, alpha: float, rng: random.Random) -> list[int]:
        """One way to cut the word, drawn with a probability that goes as its own to the power `alpha`."""
        lattice, end, ids = self._lattice(word, alpha), len(word), []
        if not lattice[end][0]:
            return self.best(word)
        while end:
            steps, weights = lattice[end]
            end, id = rng.choices(steps, weights)[0] if len(steps) > 1 else steps[0]
            ids.append(id)
        return ids[::-1]

    def _lattice_of(self, word: str, alpha: float) -> list[tuple[list[tuple[int, int]], list[float]]]:
        """For each end of a prefix: the start and id of each possible last piece, and the weight of all paths by it."""
        lattice: list[tuple[list[tuple[int, int]], list[float]]] = [([], [1.0])]
        for end in range(1, len(word) + 1):
            steps, weights = [], []
            for start in range(end):
                if (known := self._scores.get(word[start:end])) and (before := sum(lattice[start][1])):
                    steps.append((start, known[0]))
                    weights.append(before * math.exp(alpha * known[1]))
            lattice.append((steps, weights))
        return lattice

    def encode_stream(self, stream: list[Item], language: Language) -> list[bytes]:
        """The ids of each item, as little-endian 16-bit numbers."""
        return list(map(self._caches[language.offside].__getitem__, stream))

    def regularise(
        self, stream: list[Item], encoded: list[bytes], rate: float, alpha: float, rng: random.Random
    ) -> None:
        """Cuts a share `rate` of the encoded tokens at random."""
        for at in rng.sample(range(len(stream)), min(len(stream), int(rate * len(stream) + rng.random()))):
            if isinstance(token := stream[at], str) and len(token) > 1:
                encoded[at] = _as_bytes(id for word in _leading_words(token) for id in self.sample(word, alpha, rng))

    def encode(self, code: str, language: Language) -> np.ndarray:
        """The ids of any code, whether or not it parses."""
        tree = Tree(code, language, lenient=True)
        hide_docstrings(tree)
        return as_ids(b"".join(self.encode_stream(tree.stream, language)))

    def show(self, ids: Iterable[int]) -> str:
        return " ".join(self.pieces[id] for id in ids)


def as_ids(encoded: bytes) -> np.ndarray:
    return np.frombuffer(encoded, "<u2")


def _as_bytes(ids: Iterable[int]) -> bytes:
    return b"".join([id.to_bytes(2, "little") for id in ids])


def _leading_words(token: str) -> list[str]:
    return split_words(token[: 16 * _MAX_WORDS_A_TOKEN])[:_MAX_WORDS_A_TOKEN]
