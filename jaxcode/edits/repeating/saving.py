"""Rules as JSON. They are stored as learned, so that they do the same in every later version."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jaxcode import files
from jaxcode.edits.rules import facets, patterns
from jaxcode.edits.rules.book import Book, Entry
from jaxcode.edits.rules.imports import Import
from jaxcode.edits.rules.patterns import SITE, Condition, Pattern, Rule, Subject, Template
from jaxcode.edits.rules.phrases import Phrase
from jaxcode.errors import InputError
from jaxcode.syntax import languages

FORMAT = 1


def to_json(books: Sequence[Book]) -> dict[str, Any]:
    rules = [
        {"language": book.language, "text": str(entry.rule), "examples": entry.examples}
        | {"added": entry.added, "removed": entry.removed}
        | _of_rule(entry.rule)
        for book in books
        for entry in book.entries
    ]
    return {"format": FORMAT, "rules": rules}


def _of_rule(rule: Rule | Phrase) -> dict[str, Any]:
    if isinstance(rule, Phrase):
        return {"phrase": dataclasses.asdict(rule)}
    conditions = [each._replace(values=sorted(each.values)) for each in rule.conditions]  # type: ignore[arg-type]
    return {"pattern": rule.pattern, "template": rule.template, "conditions": conditions, "unit": rule.unit}


def _trees[T: (Pattern, Template)](kind: type[T], values: Any) -> tuple[T, ...]:
    return tuple(kind(*value)._replace(children=_trees(kind, value[3])) for value in values)


def _rule(value: dict[str, Any]) -> Rule | Phrase:
    if "phrase" in value:
        return Phrase(**value["phrase"] | {key: tuple(value["phrase"][key]) for key in ("old", "left", "right")})
    conditions = tuple(
        Condition(Subject(*subject), facet, frozenset(values), float(weight), excludes)
        for subject, facet, values, weight, excludes in value["conditions"]
    )
    rule = Rule(
        _trees(Pattern, value["pattern"]),
        _trees(Template, value["template"]),
        conditions,
        value["unit"],
        str(value["text"]),
    )
    bound = {SITE, None, *(each.variable for each in patterns.flat(rule.pattern))}
    used = {own for each in patterns.flat(rule.template) for own in (each.variable, each.place)}
    known = all(each.facet in (*facets.FACETS, "count") or each.facet.startswith("has ") for each in conditions)
    if not (rule.pattern and known and bound >= used | {each.subject.variable for each in conditions}):
        raise ValueError("a rule refers to something that it doesn't have")
    return rule


def read(path: Path) -> list[Book]:
    stored = files.read_json(path)
    if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise InputError(f"{path}: has format {stored['format']}, but this jaxcode reads up to {FORMAT}; upgrade it")
    entries: dict[str, list[Entry]] = {}
    try:
        for value in stored["rules"]:
            examples = tuple((before, after) for before, after in value["examples"])
            added, removed = (tuple(Import(*each) for each in value[key]) for key in ("added", "removed"))
            language = languages.syntax_named(value["language"]).name
            entries.setdefault(language, []).append(Entry(_rule(value), examples, added, removed))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: not rules that `jaxcode edits apply --save` wrote ({error})") from None
    return [Book(language, tuple(own)) for language, own in entries.items()]
