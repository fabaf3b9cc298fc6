"""The network's part in repeating an edit. It is asked only where the rules can't tell, and heeded only when sure.

Left to itself it makes confident mistakes, such as reading `=== -1` as `!== -1`. So it never overrules a firm
condition, and what it writes must drop and add the very tokens that an example did.
"""

from __future__ import annotations

import functools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from jaxcode.edits.edit import Edit
from jaxcode.edits.rules import excerpts, patterns
from jaxcode.edits.rules.book import SURE_ENOUGH, Book
from jaxcode.edits.rules.parts import Document, Part
from jaxcode.edits.rules.patterns import TOKEN, Rule
from jaxcode.edits.rules.writing import Place
from jaxcode.edits.snippets import Snippet
from jaxcode.training import locating

if TYPE_CHECKING:
    from jaxcode.edits.autoencoder import Autoencoder, Delta

_DOUBTFUL = (0.25, 0.6)  # beliefs
_SURE = math.log(0.8)
_LAYOUT = frozenset("(){};,")


class _Miss(NamedTuple):
    number: int  # of the rule
    statement: Part


def _difference(before: str, after: str, language: str) -> tuple[Counter[str], Counter[str]]:
    old, new = (
        Counter(token for token in Snippet(text, language).tokens if token not in _LAYOUT) for text in (before, after)
    )
    return old - new, new - old


class Adviser:
    def __init__(self, book: Book, model: locating.Model) -> None:
        self.book, self._model = book, model
        self._deltas: dict[int, Delta] = {}
        # A rule that respells a keyword may fit other forms of statement than its pattern knows, as `var` does a loop.
        self._keywords = {
            number: keywords
            for number, entry in enumerate(book.entries)
            if isinstance(entry.rule, Rule)
            and entry.examples
            and (keywords := self._dropped_keywords(number, entry.rule))
        }

    def _dropped_keywords(self, number: int, rule: Rule) -> list[bytes]:
        gone = _difference(*self.book.entries[number].examples[0], self.book.language)[0]
        spelled = {each.label for each in patterns.flat(rule.pattern) if each.kind == TOKEN}
        return [word.encode() for word in gone if word.isalpha()] if gone.keys() <= spelled else []

    @functools.cached_property
    def _network(self) -> Autoencoder:
        from jaxcode.edits import autoencoder

        return autoencoder.load(self._model)

    def _delta(self, number: int) -> Delta:
        from jaxcode.edits.layouts.example import Example

        if number not in self._deltas:
            shortest = min(self.book.entries[number].examples, key=lambda pair: len(pair[0]))
            self._deltas[number] = self._network.deltas([Example(Edit(*shortest, self.book.language))])[0]
        return self._deltas[number]

    def _doubts(self, places: Sequence[Place]) -> list[Place]:
        asked = (place for place in places if _DOUBTFUL[0] < place.belief < _DOUBTFUL[1] and place.match)
        return [
            place
            for place in asked
            if self.book.entries[place.number].examples and place.end - place.start <= excerpts.LARGEST
        ]

    def _misses(self, document: Document, places: Sequence[Place]) -> Iterator[_Miss]:
        """Small statements with a keyword that a rule drops, in a form that the rule doesn't know."""
        for number, keywords in self._keywords.items():
            rule, starts = self.book.entries[number].rule, {place.start for place in places}
            assert isinstance(rule, Rule)
            for use in (
                re.finditer(rb"\b%s\b" % keywords[0], document.source) if rule.may_match(document.source) else ()
            ):
                if use.start() in starts or (word := document.at(use.start())).named or word.text != keywords[0]:
                    continue
                statement = word.statement()
                known = any(
                    each.label in (word.parent.type, patterns.KIN.get(word.parent.type))
                    for each in patterns.flat(rule.pattern)
                )
                if not known and word.parent is statement and not statement.raw.has_error:
                    yield _Miss(number, statement)

    def has_questions(self, document: Document, places: Sequence[Place]) -> bool:
        return bool(self._doubts(places)) or any(True for _ in self._misses(document, places))

    def decide(self, document: Document, places: list[Place]) -> list[Place]:
        """The places, with the doubtful ones judged, and with those that the rules missed."""
        if doubts := self._doubts(places):
            self._judge(document, doubts)
        misses = list(self._misses(document, places))
        return sorted([*places, *self._written(document, misses)], key=lambda place: place.order) if misses else places

    def _judge(self, document: Document, doubts: Sequence[Place]) -> None:
        from jaxcode.edits.layouts.example import Example

        pairs = [excerpts.of_place(document, place) for place in doubts]
        both = [
            Example(Edit(before, result, document.syntax.name)) for before, after in pairs for result in (after, before)
        ]
        deltas = [self._delta(place.number) for place in doubts for _ in range(2)]
        for place, (changed, left) in zip(doubts, self._network.likelihoods(deltas, both).reshape(-1, 2), strict=True):
            if (changed if place.belief <= SURE_ENOUGH else left) > _SURE:
                place.belief, place.by_network = (1.0, True) if place.belief <= SURE_ENOUGH else (SURE_ENOUGH, False)

    def _written(self, document: Document, misses: Sequence[_Miss]) -> Iterator[Place]:
        from jaxcode.edits.layouts.example import Example

        language = document.syntax.name
        texts = [_heading(miss.statement) for miss in misses]
        deltas, targets = (
            [self._delta(miss.number) for miss in misses],
            [Example(Edit(text, text, language)) for text, _ in texts],
        )
        results = self._network.apply(deltas, targets)
        made = [Example(Edit(text, result or text, language)) for (text, _), result in zip(texts, results, strict=True)]
        for miss, (text, size), each, likelihood in zip(
            misses, texts, made, self._network.likelihoods(deltas, made), strict=True
        ):
            shown = (_difference(*pair, language) for pair in self.book.entries[miss.number].examples)
            new, rest = each.edit.after, text[len(miss.statement.text[:size].decode()) :]
            if (
                likelihood > _SURE
                and each.new.sound
                and new.endswith(rest)
                and _difference(text, new, language) in shown
            ):
                start = miss.statement.start
                yield Place(start, start + size, 1.0, miss.number, new.removesuffix(rest).encode(), by_network=True)


def _heading(statement: Part) -> tuple[str, int]:
    """Its text with an empty body in place of its own, and how many bytes of that are the statement's."""
    body = statement.child("body", "consequence")
    size = body.start - statement.start if body else statement.end - statement.start
    return statement.text[:size].decode() + ("pass" if statement.document.syntax.offside else "{}") * bool(body), size
