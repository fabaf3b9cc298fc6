"""From sources to records, for each kind of data set. Each record is of one project, or one pool of statements."""

import collections
import itertools
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jaxcode import parallel
from jaxcode.edits import rows
from jaxcode.edits.data import inputs, normalising, records, statements, synthetic
from jaxcode.edits.data.records import Family, Record
from jaxcode.edits.data.settings import Mined, Synthetic
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts import spans
from jaxcode.edits.layouts.example import Example
from jaxcode.errors import InputError
from jaxcode.syntax import languages

_EDITS_A_JOB, _STATEMENTS_A_POOL, _SIBLINGS, _BYTES_A_TOKEN = 96, 4000, 4, 4


class Made(NamedTuple):
    project: str
    records: list[Record]
    counts: Counter[str]  # of edits, by language; and of those with a sibling
    changes: Counter[int]  # edits, by the number of tokens that they drop and add


def made_of(project: str, families: Sequence[Family]) -> Made:
    edits = [[example for example in examples if example.changes] for _, examples in families]
    counts = Counter(example.edit.language for own in edits for example in own)
    counts["with a sibling"] = sum(len(own) for own in edits if len(own) > 1)
    changes = Counter(len(example.inserted) + len(example.deleted) for own in edits for example in own)
    return Made(project, list(records.make(families)), counts, changes)


def mined(
    names: Sequence[str],
    wanted: Sequence[str],
    settings: Mined,
    skipped: Counter[str],
    seen: set[int],
    workers: parallel.Workers,
) -> Iterator[Made]:
    """`seen` holds a hash of each edit so far, so that a copy in another project is dropped."""

    def distinct() -> Iterator[Edit]:
        edits = (edit for name in names for edit in inputs.edits(name, wanted, settings, skipped))
        for edit in normalising.normalised(edits) if settings.normalise else edits:
            if (key := edit.fingerprint()) not in seen:
                seen.add(key)
                yield edit

    return parallel.map_in_order(_of_history, _jobs(distinct()), workers, settings)


def _jobs(edits: Iterable[Edit]) -> Iterator[list[Edit]]:
    """Each holds whole commits of one project."""
    for _, own in itertools.groupby(edits, lambda edit: edit.project):
        job: list[Edit] = []
        for edit in own:
            if len(job) >= _EDITS_A_JOB and (not edit.commit or edit.commit != job[-1].commit):
                yield job
                job = []
            job.append(edit)
        yield job


def _of_history(edits: Sequence[Edit], settings: Mined) -> Made:
    """Siblings have one shape and one commit. An edit that came without a commit has none."""
    rng, alike = random.Random(f"{settings.seed} {edits[0]}"), collections.defaultdict(list)
    examples = [
        example
        for example in map(Example, edits)
        if example.old.tokens != example.new.tokens
        and max(len(example.old.tokens), len(example.new.tokens)) <= settings.max_tokens
    ]
    for number, example in enumerate(examples):
        alike[example.edit.commit or number, records.shape(example)].append(example)
    families: list[Family] = []
    for (commit, kin), own in alike.items():
        own = rng.sample(own, min(len(own), settings.most_alike or len(own)))
        parts = math.ceil(len(own) / _SIBLINGS)
        for siblings in (own[part::parts] for part in range(parts)):
            alone = [_left_alone(siblings, examples, rng)] if len(siblings) > 1 else []
            families.append((kin if isinstance(commit, str) else rows.hashed(own[0].edit.before), siblings + alone))
    return made_of(edits[0].project, families)


def _left_alone(siblings: Sequence[Example], others: Sequence[Example], rng: random.Random) -> Example:
    """Code nearby that lacks something which the edit needs; or else the edit's own result."""
    first, other = siblings[0], rng.choice(others)
    near = {word for word in spans.words(first)[-4:] if word}
    tokens = set(other.old.tokens)
    if other.edit.language == first.edit.language and rng.random() < 0.7:
        if set(first.deleted) - tokens or (not first.deleted and near and near.isdisjoint(tokens)):
            return Example.of(other.edit, other.old, other.old)
    done = rng.choice(siblings)
    return Example.of(done.edit, done.new, done.new)


def rewritten(
    names: Sequence[str],
    rules: int,
    settings: Synthetic,
    skipped: Counter[str],
    seen: set[int],
    workers: parallel.Workers,
) -> Iterator[Made]:
    """The rules are shared out evenly among the sources, and among pools of the statements of each."""

    def jobs() -> Iterator[tuple[list[Edit], int]]:
        for number, name in enumerate(names):
            own = len(range(number, rules, len(names)))
            pools = _pools(name, own, settings, skipped, seen)
            if own and not pools:
                raise InputError(f"{name}: has no statements of code")
            total = sum(map(len, pools))
            yield from ((pool, math.ceil(own * len(pool) / total)) for pool in pools)

    return parallel.map_in_order(_of_pool, jobs(), workers, settings)


def _pools(name: str, rules: int, settings: Synthetic, skipped: Counter[str], seen: set[int]) -> list[list[Edit]]:
    """Reads only as many statements as the rules can use."""
    found, count = collections.defaultdict(list), 0
    for file, text in inputs.code(name, skipped):
        if count > 8 * rules:
            break
        syntax = languages.syntax_named(file.language)
        for statement in statements.of_file(text, syntax, _BYTES_A_TOKEN * settings.max_tokens):
            edit = Edit(statement, statement, syntax.name)
            if (key := edit.fingerprint()) not in seen:
                seen.add(key)
                found[syntax.name].append(edit)
                count += 1
    size = min(_STATEMENTS_A_POOL, max(count // 4, 200))
    parts = ((own, math.ceil(len(own) / size)) for own in found.values())
    return [own[len(own) * n // many : len(own) * (n + 1) // many] for own, many in parts for n in range(many)]


def _of_pool(job: tuple[list[Edit], int], settings: Synthetic) -> Made:
    pool, count = job
    seed = f"{settings.seed}-{rows.hashed(pool[0].before + pool[-1].before):x}"
    families = synthetic.families(pool, count, settings.places, settings.max_tokens, seed)
    return made_of(seed, [(rows.hashed(examples[0].edit.label), examples) for examples in families])
