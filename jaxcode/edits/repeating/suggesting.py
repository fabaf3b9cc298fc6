"""The places in today's code where a history's recurring edits haven't been made yet."""

import builtins
import collections
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jaxcode.edits.edit import Edit
from jaxcode.edits.repeating import examples, grouping
from jaxcode.edits.repeating.grouping import History
from jaxcode.edits.rules import excerpts, facets, patterns
from jaxcode.edits.rules.book import SURE_ENOUGH, Book
from jaxcode.edits.rules.learning import Learner, Shown
from jaxcode.edits.rules.parts import Document, Part
from jaxcode.edits.rules.patterns import FIRM, HOLE, JOIN, TOKEN, Rule
from jaxcode.edits.rules.phrases import Phrase
from jaxcode.edits.rules.priors import WORDS
from jaxcode.edits.rules.writing import Place
from jaxcode.syntax import languages
from jaxcode.training import locating

LEAST = 0.1  # score
_WORDS = re.compile(rb"\w+")
_FEWEST_IN_ONE_COMMIT = 4
_UNSEEN = 0.6  # the worth of a statement that isn't one of those that were changed before
_MOST_LEARNED = 40  # edits of a group
_HALF_LIFE = 0.25  # of a habit, as a share of the history's commits...
_SHORTEST_HALF_LIFE = 200  # ...or this many
_MOST_PLACES_AN_EDIT = 8  # a rule with more would be far from a habit


class Habit(NamedTuple):
    book: Book  # of one rule
    centroid: np.ndarray
    commits: list[str]  # that made it, the oldest first
    made: int  # times
    passed: int  # times since then that an edit undid it, or left its place as it was
    freshness: float
    seen: frozenset[str]  # the statements that it was made in


class Suggestion(NamedTuple):
    path: str
    start_line: int
    end_line: int
    before: str  # the statement
    after: str
    score: float
    habit: Habit
    span: tuple[int, int]  # of its place


class _Index:
    """Finds the rules whose rarest word a text has."""

    def __init__(self, books: Sequence[Book]) -> None:
        self.books = books
        self._by_word: dict[bytes, list[int]] = collections.defaultdict(list)
        for number, book in enumerate(books):
            anchors = book.entries[0].rule.anchors
            for word in next((own for own in anchors if all(map(_WORDS.fullmatch, own))), [b""]):
                self._by_word[word].append(number)

    def places(self, document: Document, among: Sequence[bool] = ()) -> Iterator[tuple[int, list[Place]]]:
        words, family = {b"", *_WORDS.findall(document.source)}, examples.family(document.syntax.name)
        for number in sorted({number for word in words & self._by_word.keys() for number in self._by_word[word]}):
            book = self.books[number]
            if (
                examples.family(book.language) == family
                and (not among or among[number])
                and book.may_match(document.source)
            ):
                if own := [place for place in book.places(document) if place.belief > SURE_ENOUGH]:
                    yield number, own


def habits(history: History) -> list[Habit]:
    """The rules that edits of one group follow in at least two commits, or many times in one."""
    ages = {commit: age for age, commit in enumerate(reversed(dict.fromkeys(edit.commit for edit in history.edits)))}
    half_life = max(_HALF_LIFE * len(ages), _SHORTEST_HALF_LIFE)
    found: dict[str, tuple[Book, np.ndarray, int]] = {}  # with its centroid and its first edit
    for group in (group for group in history.groups if _recurs([history.edits[n] for n in group.members])):
        learner, support = Learner(history.edits[group.members[0]].language), collections.defaultdict(list)
        members = sorted(group.members)
        for n in members[:: -(-len(members) // _MOST_LEARNED)]:
            for draft in dict.fromkeys(learner.add(Shown(*history.edits[n][:2]))):
                support[draft].append(n)
        for draft, own in support.items():
            if _recurs([history.edits[n] for n in own]):
                learner.sharpen(draft, [lesson for lesson, _ in learner.drafts[draft]][:8])
                entry = learner.entry(draft)
                if _is_general(entry.rule):
                    found.setdefault(
                        str(entry), (Book(learner.syntax.name, (entry,)), history.gists[own].mean(0), own[0])
                    )
    books = [book for book, *_ in found.values()]
    made, passed = _records(history.edits, _Index(books), [first for *_, first in found.values()])
    result = []
    for (book, centroid, _), edits, against in zip(found.values(), made, passed, strict=True):
        if _recurs(edits):
            commits, seen = list(dict.fromkeys(edit.commit for edit in edits)), frozenset(edit.before for edit in edits)
            freshness = 0.5 ** (ages[commits[-1]] / half_life)
            result.append(
                Habit(book, centroid / np.linalg.norm(centroid), commits, len(edits), against, freshness, seen)
            )
    return result


def _recurs(edits: Sequence[Edit]) -> bool:
    return len({edit.commit for edit in edits}) > 1 or len(edits) >= _FEWEST_IN_ONE_COMMIT


def _is_general(rule: Rule | Phrase) -> bool:
    """Not the renaming of one variable, nor a list of unrelated names, nor the mere dropping of some code."""
    if isinstance(rule, Phrase):
        return True
    firm = [each for each in rule.conditions if each.weight >= FIRM and each.facet in WORDS]
    renames = rule.pattern[0].kind == HOLE and [each.kind for each in rule.template] == [TOKEN]
    writes = any(each.kind in (TOKEN, JOIN) and each.label not in "()" for each in patterns.flat(rule.template))
    return (
        bool(rule.anchors) and not renames and all(len(each.values) == 1 for each in firm) and (writes or len(firm) > 1)
    )


def _records(edits: Sequence[Edit], index: _Index, firsts: Sequence[int]) -> tuple[list[list[Edit]], list[int]]:
    """For each rule, the edits that made it; and how many, since its first, wrote or kept what it would change."""
    made, passed = [list[Edit]() for _ in firsts], [0] * len(firsts)
    for n, edit in enumerate(edits):
        old, new = (Document(side.encode(errors="replace"), languages.syntax_named(edit.language)) for side in edit[:2])
        alive = [count <= _MOST_PLACES_AN_EDIT * (len(own) + 2) for count, own in zip(passed, made, strict=True)]
        left = dict(index.places(new, alive))
        for number in left:
            passed[number] += n > firsts[number]
        for number, places in index.places(old, alive):
            if len(places) > len(left.get(number, ())):
                result = index.books[number].rewrite(old, places).document.source
                if set(_WORDS.findall(result)) - set(_WORDS.findall(old.source)) <= set(_WORDS.findall(new.source)):
                    made[number].append(edit)
    return made, passed


def suggest(
    found: Sequence[Habit],
    documents: Iterable[tuple[str, Document]],
    model: locating.Model = None,
    least: float = LEAST,
) -> list[Suggestion]:
    """The best first. A habit counts as far as it is fresh and has been followed through, and a place as far as its Δ
    lies near the habit's centroid."""
    index, alive = _Index([habit.book for habit in found]), [True] * len(found)
    proposed: list[list[Suggestion]] = [[] for _ in found]
    counts, languages_of = [0] * len(found), {}
    for path, document in documents:
        languages_of[path] = document.syntax.name
        for number, places in index.places(document, alive):
            counts[number] += len(places)
            alive[number] = counts[number] <= _MOST_PLACES_AN_EDIT * found[number].made
            proposed[number] += _proposals(path, document, found[number], places) if alive[number] else ()
    scored = [
        each._replace(score=each.score * _strength(habit, count))
        for habit, own, count, lives in zip(found, proposed, counts, alive, strict=True)
        for each in own * lives
    ]
    scored = [each for each in scored if each.score >= least]
    gists = (
        grouping.gists_of([Edit(each.before, each.after, languages_of[each.path]) for each in scored], model)
        if scored
        else ()
    )
    ranked = (
        each._replace(score=each.score * max(0.0, float(gist @ each.habit.centroid)))
        for each, gist in zip(scored, gists, strict=True)
    )
    best: dict[tuple[str, int], Suggestion] = {}
    for each in sorted(ranked, key=lambda each: (-each.score, each.path, each.start_line)):
        best.setdefault((each.path, each.span[0]), each)
    return [each for each in best.values() if each.score >= least]


def _strength(habit: Habit, left: int) -> float:
    followed = habit.made / (habit.made + 2 * habit.passed + left)
    return followed * habit.freshness * (1 - 0.6 ** len(habit.commits))


def _proposals(path: str, document: Document, habit: Habit, places: Sequence[Place]) -> Iterator[Suggestion]:
    """None that needs a variable which the file doesn't have."""
    for place in habit.book.rewrite(document, places).done:
        before, after = excerpts.of_place(document, place)
        lines = [document.source.count(b"\n", 0, offset) + 1 for offset in (place.start, place.end)]
        names = (
            (part for part in Document(after.encode(), document.syntax).root.walk() if _needs_a_binding(part))
            if place.match
            else ()
        )
        if before != after and all(re.search(rb"\b%s\b" % re.escape(name.text), document.source) for name in names):
            yield Suggestion(
                path,
                lines[0],
                lines[1],
                before,
                after,
                place.belief * (1 if before in habit.seen else _UNSEEN),
                habit,
                (place.start, place.end),
            )


def _needs_a_binding(part: Part) -> bool:
    builtin = part.document.syntax.offside and hasattr(builtins, part.text.decode())
    return part.type == "identifier" and not (builtin or facets.is_member_name(part) or facets.is_global(part))
