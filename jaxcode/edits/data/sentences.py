"""The sentences that a hunk of prose revises."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from jaxcode.edits.edit import Edit
from jaxcode.edits.snippets import WORD

_PARAGRAPHS = re.compile(r"\n\s*\n|\n\s*(?:[-*+>]|\d+\.)\s+")
_BOUNDARY = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[A-Z]\.)\s+(?=[^a-z])")
_FEWEST_WORDS, _LEAST_ALIKE, _MOST_LINES = 5, 60, 400


def _sentences(lines: Sequence[str], left_out: str) -> list[str]:
    text = "\n" + "\n".join(line[1:] for line in lines if line[0] != left_out)
    return [each for paragraph in _PARAGRAPHS.split(text) for each in _BOUNDARY.split(" ".join(paragraph.split()))]


def _is_prose(sentence: str, most_tokens: int) -> bool:
    if not sentence[:1].isupper() or not sentence.endswith((".", "!", "?")):
        return False
    tokens = WORD.findall(sentence)
    words = sum(token[0].isalpha() for token in tokens)
    return len(tokens) <= most_tokens and words >= max(_FEWEST_WORDS, 0.6 * len(tokens))


def changed(lines: Sequence[str], most_tokens: int) -> Iterator[Edit]:
    """Each line starts with its mark: a space, - or +. Wrapping a paragraph anew changes no sentence."""
    if len(lines) > _MOST_LINES:
        return
    old, new = _sentences(lines, "+"), _sentences(lines, "-")
    kept = set(old) & set(new)
    come = [sentence for sentence in new if sentence not in kept and _is_prose(sentence, most_tokens)]
    for place, before in enumerate(old):
        if come and before not in kept and _is_prose(before, most_tokens):
            if found := process.extractOne(before, come, scorer=fuzz.ratio, score_cutoff=_LEAST_ALIKE):
                after = come.pop(found[2])
                if WORD.findall(before) != WORD.findall(after):
                    yield Edit(before, after, "text", "".join(old[:place][-1:]), "".join(old[place + 1 : place + 2]))
