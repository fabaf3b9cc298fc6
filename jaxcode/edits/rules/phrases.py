"""Rules for words: in prose, and inside the strings and comments of code."""

import bisect
import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

import regex
from rapidfuzz.distance import Indel, Prefix

from jaxcode.edits.rules.parts import COMMENTS, FRAGMENTS, Document
from jaxcode.edits.snippets import WORD
from jaxcode.syntax.languages import words

PROSE, VERBATIM, STRING, COMMENT = "prose", "verbatim", "string", "comment"
_VERBATIM = re.compile(r"^ *(```+|~~~+).*?(?:^ *\1|\Z)|(`+)[^`]{1,300}?\2|\b\w+://[^\s)>\]]+", re.MULTILINE | re.DOTALL)
_SENTENCE_START = regex.compile(r"(?<=\A\W*|[.!?][\"')\]]*\s+\W*|\n\s*\n\W*|\n\s*(?:[-*+#>]+|\d+\.)\s+)")
_SPACE = r"[ \t]*(?:\r?\n[ \t]*)?"
_CONTEXT, _NEAR = 3, 80  # tokens and characters, on each side
# A change to one of these is right or wrong by the words around it.
_SMALL_WORDS = words("""a an the and or but nor so if as at by for from in into of on onto to with is are was were be
    been has have had do does did it its it's this that these those which who whom what there their they then than not
    no can could will would shall should may might must i we you he she us our your""")


@dataclasses.dataclass(frozen=True, eq=False)
class Phrase:
    region: str
    old: tuple[str, ...]
    new: str
    left: tuple[str, ...] = ()  # the tokens that must stand around it
    right: tuple[str, ...] = ()
    lead: str | None = None  # the gaps around the new text, where the example changes them
    trail: str | None = None
    any_case: bool = False  # of the first letter, which the new text then follows
    capitalises: bool = False  # the next word, which now starts a sentence

    def __str__(self) -> str:
        old = " ".join(self.old)
        around = [f'{word} "{" ".join(own)}"' for word, own in (("after", self.left), ("before", self.right)) if own]
        where = {PROSE: [], VERBATIM: ["in code or an address"]}.get(self.region, [f"in a {self.region}"])
        return f'"{old}"  =>  "{self.new}"  {", ".join([*where, *around])}'.rstrip()

    @functools.cached_property
    def anchors(self) -> list[tuple[bytes, ...]]:
        tokens = sorted((*self.old, *self.left, *self.right), key=len, reverse=True)
        return [(token.encode(), _capital(token).encode(), _small(token).encode()) for token in tokens[:2]]

    def may_match(self, source: bytes) -> bool:
        return all(any(token in source for token in tokens) for tokens in self.anchors)

    @functools.cached_property
    def _pattern(self) -> regex.Pattern[str]:
        left = f"(?<={_spelled(self.left, True)}{_SPACE})" if self.left else ""
        right = f"(?={_SPACE}{_spelled(self.right, False)})" if self.right else ""
        return regex.compile(left + (_spelled(self.old, self.any_case) if self.old else r"(?<!\s)") + right)

    def changes(self, document: Document) -> Iterator[tuple[int, int, bytes]]:
        """The start, end and new text of each."""
        if not self.may_match(document.source) or bool(document.syntax.grammars) == (self.region in (PROSE, VERBATIM)):
            return
        spans = regions(document, self.region) if document.syntax.grammars else [(0, len(document.source))]
        for offset, end in spans:
            text, done = document.source[offset:end].decode(), 0
            is_verbatim = _verbatim("" if document.syntax.grammars else text)
            for match in self._pattern.finditer(text):
                change = is_verbatim(match.start()) == (self.region == VERBATIM) and self._change(text, *match.span())
                if change and change[0] >= done:
                    lo, hi, new = change
                    offset += len(text[done:lo].encode())
                    yield offset, (offset := offset + len(text[lo:hi].encode())), new.encode()
                    done = hi

    def _change(self, text: str, lo: int, hi: int) -> tuple[int, int, str] | None:
        """The range to replace, gaps included, and its new text. A line break beside it always stays."""
        before, after = text[max(0, lo - _NEAR) : lo], text[hi : hi + _NEAR]
        lead, trail = before[len(before.rstrip()) :], after[: len(after) - len(after.lstrip())]
        capital = self.any_case and text[lo:hi][:1].isupper()
        if not (new := _capital(self.new) if capital else self.new):
            following = after.lstrip()[:1]
            if capital and following.islower() and _SENTENCE_START.match(text, lo):
                return lo, hi + len(trail) + 1, following.upper()
            if lead and "\n" not in lead and before.strip() and ("\n" in trail or not (trail or following.isalnum())):
                return lo - len(lead), hi, ""
            drops_trail = "\n" not in trail and bool(lead or not before or self.trail == "")
            return lo, hi + len(trail) * drops_trail, "" if lead or trail else self.trail or ""
        around = text[max(0, hi - len(new) - len(lead)) : lo + len(new) + len(trail)]
        if len(new) >= hi - lo and new in around:  # the change is made already
            return None
        first, end = after.lstrip()[:1], hi + len(trail) + 1
        ends_sentence = self.capitalises and first.islower()
        if self.lead is not None and "\n" not in lead:
            lo, new = lo - len(lead), self.lead + new
        gap = trail if self.trail is None or "\n" in trail else self.trail
        if ends_sentence:
            return lo, end, new + gap + first.upper()
        return (lo, hi, new) if gap == trail else (lo, end - 1, new + gap)


def _spelled(tokens: Sequence[str], any_case: bool) -> str:
    """A word doesn't match within a longer one, though it does before a possessive."""
    pieces = []
    for number, token in enumerate(tokens):
        head = f"(?i:{regex.escape(token[0])})" if any_case and not number else regex.escape(token[0])
        piece = head + regex.escape(token[1:])
        pieces.append(rf"(?<!\w|\w['\u2019]){piece}(?!\w|['\u2019](?!s\b)\w)" if token[0].isalnum() else piece)
    return _SPACE.join(pieces)


def _shared(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    return one[: Prefix.similarity(one, other)]


def _tells(token: str) -> bool:
    return token[0].isalpha() and token.lower() not in _SMALL_WORDS


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _small(text: str) -> str:
    return text[:1].lower() + text[1:]


def regions(document: Document, region: str) -> list[tuple[int, int]]:
    """The comments of code, or the text of its strings."""
    return [
        node.byte_range for node in document.nodes(COMMENTS if region == COMMENT else FRAGMENTS - {"escape_sequence"})
    ]


def _verbatim(text: str) -> Callable[[int], bool]:
    """Tells whether a place in prose is within code or an address."""
    ends = [end for match in _VERBATIM.finditer(text) for end in (match.start() + (match[0][0] == "`"), match.end())]
    return lambda place: bisect.bisect(ends, place) % 2 == 1


class Seen:
    """A phrase while it is being learned, with all the context that its examples share."""

    def __init__(self, phrase: Phrase, left: Sequence[str], right: Sequence[str], starts_sentence: bool) -> None:
        self.phrase, self.contexts = phrase, (tuple(left), tuple(right))
        self.shape = (phrase.region, phrase.old, phrase.new)
        spelled = [token for token in phrase.old if token[0].isalpha()]
        before, after = (any(map(_tells, side)) for side in (left[-1:], right[:1]))
        if any(map(_tells, spelled)) or len(spelled) > 1:
            # What is cut from "in order to" is only a part of the idiom.
            self.needs = [0, int(len(spelled) > 1 and not phrase.new and not after)]
        elif starts_sentence and not phrase.old:
            self.needs = [1, 0]
        else:
            self.needs = (
                [int(before or not after), int(after or not before)]
                if spelled
                else [int(not (after and phrase.capitalises)), 1]
            )

    def merge(self, other: "Seen") -> bool:
        """Unless the two would have nothing left to go by."""
        left = _shared(self.contexts[0][::-1], other.contexts[0][::-1])[::-1]
        right = _shared(self.contexts[1], other.contexts[1])
        if not (self.phrase.old or left or right):
            return False
        self.contexts = (left, right)
        self.needs = [max(mine, theirs) for mine, theirs in zip(self.needs, other.needs, strict=True)]
        return True

    def exclude(self, document: Document) -> bool:
        """Asks for the least context that leaves the document alone, if any does."""
        wanted = self.needs
        for needs in sorted(itertools.product(*(range(need, _CONTEXT + 1) for need in wanted)), key=sum):
            self.needs = list(needs)
            if not any(self.finished().changes(document)):
                return True
        self.needs = wanted
        return False

    def finished(self) -> Phrase:
        left, right = self.contexts
        return dataclasses.replace(
            self.phrase, left=left[max(0, len(left) - self.needs[0]) :], right=right[: self.needs[1]]
        )


def _blocks(old: Sequence[str], new: Sequence[str]) -> list[list[int]]:
    """The stretches that differ. Those that are a word apart, or swap words, or are paired marks, are one."""
    found: list[list[int]] = []
    for tag, *ends in Indel.opcodes([hash(each) for each in old], [hash(each) for each in new]).as_list():
        if tag != "equal":
            if found:
                a, b, c, d = found[-1]
                marks = not any(
                    token[0].isalnum()
                    for token in (*old[a:b], *new[c:d], *old[slice(*ends[:2])], *new[slice(*ends[2:])])
                )
                moves = {*old[a:b]} & {*new[slice(*ends[2:])]} or {*new[c:d]} & {*old[slice(*ends[:2])]}
                if ends[0] - b <= (3 if marks or moves else 0):
                    found[-1] = [a, ends[1], c, ends[3]]
                    continue
            found.append(ends)
    return found


def seen_in(before: str, after: str, region: str) -> Iterator[tuple[int, Seen]]:
    """Each change, and where in `before` it starts."""
    olds, news = list(WORD.finditer(before)), list(WORD.finditer(after))
    old, new = [each[0] for each in olds], [each[0] for each in news]

    def gap(text: str, tokens: Sequence[re.Match[str]], place: int) -> str:
        return " " * (tokens[place - 1].end() < tokens[place].start()) if 0 < place < len(tokens) else ""

    for a, b, c, d in _blocks(old, new):
        start = olds[a].start() if a < len(olds) else len(before)
        capitalises = b - a > 1 and d > c and _capital(old[b - 1]) == new[d - 1] != old[b - 1]
        if capitalises:
            b, d = b - 1, d - 1
        gone, text = old[a:b], " ".join(after[news[c].start() : news[d - 1].end()].split()) if d > c else ""
        any_case = bool(gone) and gone[0][0].isalpha() and "".join(gone).lower() != "".join(new[c:d]).lower()
        if any_case and gone[0][0].isupper():
            any_case = bool(_SENTENCE_START.match(before, start)) and not gone[0][1:2].isupper() and region == PROSE
            gone, text = ([_small(gone[0]), *gone[1:]], _small(text)) if any_case else (gone, text)
        lead, trail = gap(after, news, c), gap(after, news, d)
        gaps = (
            lead if not gone or (text and lead != gap(before, olds, a)) else None,
            trail if trail != gap(before, olds, b) or not (text or gap(before, olds, b)) else None,
        )
        phrase = Phrase(region, tuple(gone), text, (), (), *gaps, any_case and region in (PROSE, COMMENT), capitalises)
        starts = a > 0 and bool(_SENTENCE_START.match(before, olds[a - 1].start()))
        left = [_small(old[a - 1])] if starts and not gone else old[max(0, a - _CONTEXT) : a]
        seen = Seen(phrase, left, old[b : b + _CONTEXT], starts)
        if region != PROSE:  # a piece of a path or of an address goes with the pieces that touch it
            touching = (
                not gap(before, olds, n) and 0 < n < len(old) and old[other] != "`" for n, other in ((a, a - 1), (b, b))
            )
            seen.needs = [max(need, 2 * touches) for need, touches in zip(seen.needs, touching, strict=True)]
        yield start, seen


def seen_between(old: Document, new: Document) -> Iterator[Seen]:
    """In prose, or in the comments of code."""
    if old.syntax.grammars:
        befores, afters = ([each.source[lo:hi].decode() for lo, hi in regions(each, COMMENT)] for each in (old, new))
        for a, b, c, d in _blocks([f"x{text}" for text in befores], [f"x{text}" for text in afters]):
            for before, after in zip(befores[a:b], afters[c:d], strict=True) if b - a == d - c else ():
                yield from (seen for _, seen in seen_in(before, after, COMMENT))
        return
    before, after = old.source.decode(), new.source.decode()
    is_verbatim = _verbatim(before)
    for (start, plain), (_, inner) in zip(*(seen_in(before, after, each) for each in (PROSE, VERBATIM)), strict=True):
        yield inner if is_verbatim(start) else plain
