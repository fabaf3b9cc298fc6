"""Families of edits by one random rewrite, with code that it leaves alone."""

import random
from collections.abc import Iterator, Sequence

from jaxcode.edits.data.rewrites import Pool, Rule
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.snippets import Snippet

_TRIES = 40  # for each family
_REVERSED = 0.3  # the share of rules that run backwards, which gives patterns that real code seldom has


def families(
    statements: Sequence[Edit], count: int, places: int, most_tokens: int, seed: str
) -> Iterator[list[Example]]:
    """The statements are of one language, each as an edit that changes nothing."""
    snippets = (Snippet(each.before, each.language) for each in statements)
    usable = [snippet for snippet in snippets if 3 <= len(snippet.tokens) <= most_tokens]
    if not usable:
        return
    pool, made = Pool(usable, random.Random(seed)), 0
    for number in range(_TRIES * count):
        if made == count:
            return
        rule = Rule(pool)
        if rule.draw() and (pairs := _family(rule, places, most_tokens)):
            made += 1
            yield [
                Example.of(statements[0]._replace(path="", label=f"{seed}/{number}"), old, new) for old, new in pairs
            ]


def _family(rule: Rule, places: int, most_tokens: int) -> list[tuple[Snippet, Snippet]]:
    pairs: list[tuple[Snippet, Snippet]] = []
    failures = 0
    for old in [rule.home, *(snippet for snippet in rule.candidates() if snippet is not rule.home)]:
        if (text := rule.apply(old)) is not None:
            new = Snippet(text, old.language)
            if new.sound and new.tokens != old.tokens and 0 < len(new.tokens) <= most_tokens:
                pairs.append((old, new))
            else:
                failures += 1
        if len(pairs) == places or failures > 2 * len(pairs):
            break
    if len(pairs) < 2:
        return []
    if rule.rng.random() < _REVERSED and _is_reversible(rule, pairs):
        return [*((new, old) for old, new in pairs), (pairs[-1][0], pairs[-1][0])]
    done = rule.rng.choice(pairs)[1]
    alone = done if rule.rng.random() < 0.35 else rule.near_miss() or done
    return [*pairs, (alone, alone)]


def _is_reversible(rule: Rule, pairs: Sequence[tuple[Snippet, Snippet]]) -> bool:
    """It must lose no hole, and what it writes must be nowhere else in these statements."""
    pattern, template = rule.top.ends("was"), rule.top.ends("now")
    written = {token for part in template if not part.hole for token in part.tokens}
    lost = {part.hole for part in pattern} - {part.hole for part in template} - {0}
    return not lost and all(written - set(old.tokens) for old, _ in pairs)
