"""Variants of a program that behave as it does."""

import random
from collections.abc import Iterable

from jaxcode.contrastive.augmenter.program import Program
from jaxcode.contrastive.transforms import select
from jaxcode.errors import InputError
from jaxcode.syntax import languages


def augment(
    code: str,
    language: str = "javascript",
    n: int = 20,
    seed: int = 0,
    transforms: Iterable[str] | None = None,
    lossy: bool = False,
) -> list[str]:
    """`n` variants that differ from `code` and from each other, or fewer if the transforms can't make so many.

    They behave as `code` does unless `lossy`, which also drops statements. Raises `ValueError` if `code` doesn't parse.
    """
    if n < 0:
        raise InputError(f"n must not be negative, but is {n}")
    program = Program(code, languages.named(language), select(transforms, lossy))
    rng = random.Random(seed)
    seen = {"".join(code.split())}
    variants: list[str] = []
    relaid: dict[str, None] = {}  # differ only in white space, and so come last
    misses = 0
    while len(variants) < n and misses < 50:
        text = program.text(program.variant(rng), rng)
        essence = "".join(text.split())
        if essence in seen:
            relaid[text] = None
            misses += 1
        else:
            seen.add(essence)
            variants.append(text)
            misses = 0
    known = {code, *variants}
    return variants + [text for text in relaid if text not in known and text.strip()][: n - len(variants)]
