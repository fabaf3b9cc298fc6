"""A set of rules for one language, and applying it to a document."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

from jaxcode.edits.rules import checking, imports, patterns
from jaxcode.edits.rules.checking import Rewritten
from jaxcode.edits.rules.imports import Import
from jaxcode.edits.rules.parts import Document
from jaxcode.edits.rules.patterns import Rule
from jaxcode.edits.rules.phrases import Phrase
from jaxcode.edits.rules.writing import Place, Writer

SURE_ENOUGH = 0.5


@dataclasses.dataclass(frozen=True)
class Entry:
    rule: Rule | Phrase
    examples: tuple[tuple[str, str], ...]  # the statements that it came from, before and after
    added: tuple[Import, ...] = ()
    removed: tuple[Import, ...] = ()

    def __str__(self) -> str:
        return "".join([str(self.rule), *(f"\n  and adds {each.statement}" for each in self.added)])


@dataclasses.dataclass(frozen=True)
class Book:
    language: str
    entries: tuple[Entry, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.entries))

    def may_match(self, source: bytes) -> bool:
        return any(entry.rule.may_match(source) for entry in self.entries)

    def places(self, document: Document) -> list[Place]:
        """In order. Of rules that want the same code, the closest has it; a tie between two results is a doubt."""
        found = [
            place for number, entry in enumerate(self.entries) for place in places_of(entry.rule, number, document)
        ]
        found.sort(key=lambda place: (place.order, _rank(place)))
        best = []
        for _, own in itertools.groupby(found, lambda place: place.order):
            first, *others = own
            result = functools.partial(result_of, document)
            if any(_rank(other) == _rank(first) and result(other) != result(first) for other in others):
                first.belief *= SURE_ENOUGH
            best.append(first)
        return best

    def rewrite(self, document: Document, places: Sequence[Place], folder: str | None = None) -> Rewritten:
        """With the imports of the rules that were used. `folder` is the file's, for those that are relative."""
        clashing = {
            number
            for number in {place.number for place in places}
            if (entry := self.entries[number]).added and imports.clash(document, entry.added, entry.removed, folder)
        }
        new, done, refused = checking.rewrite(document, [each for each in places if each.number not in clashing])
        used = [self.entries[number] for number in sorted({place.number for place in done})]
        added, removed = [each for own in used for each in own.added], [each for own in used for each in own.removed]
        if (added or removed) and new.source != document.source:
            new = Document(imports.updated(new, added, removed, folder), document.syntax)
        return Rewritten(new, done, refused + [each for each in places if each.number in clashing])


def places_of(rule: Rule | Phrase, number: int, document: Document) -> Iterator[Place]:
    if isinstance(rule, Phrase):
        yield from (Place(start, end, 1.0, number, text) for start, end, text in rule.changes(document))
    else:
        for match in rule.matches(document):
            yield Place(match.parts[0].start, match.parts[-1].end, match.belief, number, b"", rule, match)


def _rank(place: Place) -> tuple[bool, int, float]:
    return place.belief <= SURE_ENOUGH, -place.rule.size if place.rule else 0, -round(place.belief, 2)


def result_of(document: Document, place: Place) -> bytes:
    """The new text of one place, unchecked."""
    return Writer(document, [place]).write_only(place)


def words_of(rule: Rule | Phrase) -> str:
    """All that it writes anew."""
    return rule.new if isinstance(rule, Phrase) else " ".join(each.label for each in patterns.flat(rule.template))
