"""Text that a spreadsheet would run on opening a text file."""

import re
from collections.abc import Collection

from jaxcode.synthesis.language.numbers import CURRENCIES

FORMULA = "a spreadsheet would take it for a formula"
_SIGNED = re.compile(rf"[-+] ?[A-Z]{{0,3}}[{CURRENCIES}]?[0-9.,' \u00a0]*(?:[^\W\d_]{{1,4}}|[%°{CURRENCIES}])?")
_ACTS = re.compile(r"[^\W\d_]\(|[|!]")


def is_formula(text: str, usual: Collection[str]) -> bool:
    """Unless it is a number, or the examples, whose first characters are `usual`, start so too."""
    first = text.lstrip()[:1]
    if not first or first not in "=+-@" or _SIGNED.fullmatch(text.strip()):
        return False
    return first not in usual or (first != "=" and bool(_ACTS.search(text)))
