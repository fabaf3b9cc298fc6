"""The names of the transforms."""

from collections.abc import Iterable

from jaxcode.errors import InputError, unknown

PAPER = {
    "reformat": "random indentation, spacing and quotes",
    "beautify": "one conventional layout, with braces",
    "compress": "no comments, spaces or needless braces; statements joined",
    "remove-dead-code": "unreachable code, constant branches, unread variables",
    "upconvert": "true as !0 or, in a condition, 1; undefined as void 0",
    "fold": "arithmetic on literals",
    "rename": "variables get other words",
    "mangle": "variables get the shortest names",
    "insert-dead-code": "statements without effect",
    "subwords": "words are cut into other subwords; the text stays",
    "subsample-lines": "statements are dropped (lossy)",
}
TRANSFORMS = PAPER | {
    "loops": "for against while; comprehensions as loops",
    "conditionals": "if against the ternary and &&; nested and idle branches",
    "negate": "a condition is negated and its branches trade places",
    "swap": "a < b as b > a",
    "compound": "x += 1 against x = x + 1 and x++",
    "declarations": "merged and split; const, let and var",
    "functions": "arrow against plain; lambda against def",
    "temporaries": "introduced and inlined",
}
LOSSY = "subsample-lines"


def select(names: Iterable[str] | None, lossy: bool) -> set[str]:
    """The named transforms, or all; with the lossy one exactly if `lossy`."""
    if names is None:
        chosen = set(TRANSFORMS) - {LOSSY}
    else:
        chosen = set(names.split(",") if isinstance(names, str) else names)
    for name in sorted(chosen):
        if name not in TRANSFORMS:
            raise unknown("transform", name, TRANSFORMS)
    if LOSSY in chosen and not lossy:
        raise InputError(f"{LOSSY} changes behaviour, so it must be allowed with --lossy (lossy=True)")
    return chosen | {LOSSY} if lossy else chosen
