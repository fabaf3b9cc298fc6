"""Holding out whole groups of examples, such as projects."""

import hashlib
from collections.abc import Iterable, Mapping

_HELD_OUT_SHARE, _HELD_OUT_MOST = 0.05, 10_000


def shuffled[T](items: Iterable[T], seed: int) -> list[T]:
    return sorted(items, key=lambda item: hashlib.sha256(f"{seed} {item}".encode()).digest())


def assign(sizes: Mapping[str, int], seed: int) -> dict[str, str]:
    """Fills the test and then the validation split with whole groups, leaving the largest to train on."""
    target = min(_HELD_OUT_SHARE * sum(sizes.values()), _HELD_OUT_MOST)
    spare = shuffled(sorted(sizes, key=lambda group: (sizes[group], group))[:-1], seed)
    homes: dict[str, str] = {}
    for split in ("test", "validation"):
        left, room = [group for group in spare if group not in homes], target
        for group in left:
            if sizes[group] <= min(room, target / 2):  # so that no one project decides the score
                homes[group], room = split, room - sizes[group]
        if room > target / 2 and (rest := [group for group in left if group not in homes]):
            homes[min(rest, key=sizes.__getitem__)] = split
    return homes
