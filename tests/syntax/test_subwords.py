import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcode.syntax.languages import JAVASCRIPT, PYTHON
from jaxcode.syntax.subwords import MASK, Subwords, split_words

COUNTS = Counter(split_words(Path(random.__file__).read_text()))
SUBWORDS = Subwords.train(COUNTS, 1000)


def spelled(ids):
    pieces = [SUBWORDS.pieces[id] for id in ids]
    return b"".join(bytes([int(p[3:5], 16)]) if p.startswith("<0x") else p.encode() for p in pieces).decode()


def test_identifiers_are_split():
    assert split_words("parseHTTPHeader_v2 !== é") == ["parse", "http", "header", "v", "2", "!==", "é"]


def test_training_is_repeatable():
    assert Subwords.train(dict(reversed(COUNTS.items())), 1000).json == SUBWORDS.json
    assert len(SUBWORDS.pieces) == 1000
    with pytest.raises(ValueError, match="vocab_size"):
        Subwords.train(COUNTS, 100)


@given(st.text(min_size=1, max_size=12), st.integers(0, 99))
def test_every_cut_spells_the_word(text, seed):
    for word in split_words(text):
        for ids in (SUBWORDS.best(word), SUBWORDS.sample(word, 0.1, random.Random(seed))):
            assert spelled(ids) == word and min(ids) > MASK


def test_cuts_are_drawn_by_their_probability():
    rng, score = random.Random(0), dict(zip(SUBWORDS.pieces, SUBWORDS.log_probabilities, strict=True))
    odds = 2.718281828 ** (0.1 * (score["in"] - score["i"] - score["n"]))
    whole = sum(len(SUBWORDS.sample("in", 0.1, rng)) == 1 for _ in range(4000))
    assert whole / 4000 == pytest.approx(odds / (1 + odds), abs=0.03)


def test_layout_comments_and_quotes_are_not_read():
    def ids(code, language):
        return SUBWORDS.encode(code, language).tolist()

    assert ids("f( 'a' ) // c\n", JAVASCRIPT) == ids('f("a");', JAVASCRIPT)
    assert ids("def f():\n  'One.'\n  a; b", PYTHON) == ids("def f():\r\n\t'''Two.'''\r\n\ta # c\r\n\tb\r\n", PYTHON)
    assert ids("if a:\n b\n c", PYTHON) != ids("if a:\n b\nc", PYTHON)
