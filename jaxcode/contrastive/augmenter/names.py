"""New names for variables. None is used anywhere else in the program, so none can capture another."""

import itertools
import random
import string
from collections.abc import Container, Iterator

_WORDS = """acc amount anchor answer args array base batch begin bit block body bound box bucket buffer cache
    candidate carry cell chain char child chunk code column config content context copy cost count current cursor data
    delta depth detail diff digit done edge element end entry error event extra factor field first flag found frame
    gap group handle head height high hint holder id index info inner input item key kind label last layer left length
    letter level limit line link list lookup low mark mask max memo message meta mid min mode name next node num
    offset old option order other outer output pair param parent part path payload piece pivot point pos prefix prev
    query queue rank raw record ref rest result right root row run score seen size slot source span stack start state
    status step store str suffix sum table tag tail target temp term text tmp token top total track unit val value
    view weight width word""".split()


def wordy(rng: random.Random, taken: Container[str], snake_case: bool) -> Iterator[str]:
    """Endless distinct names such as a person might choose."""
    used: set[str] = set()
    while True:
        draw = rng.getrandbits(32)
        name = _WORDS[draw % len(_WORDS)]
        if draw >> 30 == 0 or name in used or name in taken:
            second = _WORDS[(draw >> 12) % len(_WORDS)]
            name += f"_{second}" if snake_case else second.capitalize()
        if name in used:
            name += str(len(used))
        if name not in used and name not in taken:
            used.add(name)
            yield name


def short(rng: random.Random, taken: Container[str]) -> Iterator[str]:
    """Endless distinct names such as a minifier gives."""
    letters = rng.choice((string.ascii_lowercase, "etnriosaulcfdhpgmvbywxkzjq"))
    turn = rng.choice((0, 0, rng.randrange(26)))
    letters = letters[turn:] + letters[:turn]
    for length in itertools.count(1):
        for name in map("".join, itertools.product(letters, repeat=length)):
            if name not in taken:
                yield name
