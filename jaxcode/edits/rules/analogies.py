"""The edits that an example implies: the same one, of the opposite comparison or of a stricter one."""

from jaxcode.edits.rules import facets
from jaxcode.edits.rules.differences import Site
from jaxcode.edits.rules.parts import Part

_EQUAL = {b"==": b"!=", b"===": b"!==", b"is": b"is not"}
_UNEQUAL = {unequal: equal for equal, unequal in _EQUAL.items()}
_STRICTNESS = {b"==": b"===", b"===": b"==", b"!=": b"!==", b"!==": b"!="}


def of(site: Site) -> list[tuple[str, str]]:
    return [pair for pair in (_opposite(site), _other_strictness(site)) if pair]


def _other_strictness(site: Site) -> tuple[str, str] | None:
    """Where a test is turned round as a part of a larger change, `!=` goes as `!==` does."""
    sides = [
        facets.operator(test) for own in (site.olds, site.news) if len(own) == 1 and (test := own[0].child("condition"))
    ]
    old, new = sides if len(sides) == 2 else (None, None)
    if not old or not new or old.document.syntax.name not in ("javascript", "typescript"):
        return None
    if old.text not in _STRICTNESS or (_EQUAL | _UNEQUAL)[old.text] != new.text:
        return None
    return _replaced(old, _STRICTNESS[old.text], site.olds[0]), _replaced(new, _STRICTNESS[new.text], site.news[0])


def _opposite(site: Site) -> tuple[str, str] | None:
    """Where a test of equality becomes another of the same sense, or a call that says yes or no."""
    if len(site.olds) != 1 or len(site.news) != 1:
        return None
    new = site.news[0].bare
    sign, other = facets.operator(site.olds[0]), facets.operator(new)
    sense = next((own for own in (_EQUAL, _UNEQUAL) if sign and sign.text in own), None)
    if not sign or not sense:
        return None
    if other and other.text in sense and other.text != sign.text:
        return _replaced(sign, sense[sign.text]), _replaced(other, sense[other.text])
    if other and other.text in (b"!", b"not") and new.children[-1].type in facets.CALLS:
        return _replaced(sign, sense[sign.text]), _replaced(other, b"")
    if new.type in facets.CALLS and not any(part.key == sign.parent.key for part in new.walk()):
        return _replaced(
            sign, sense[sign.text]
        ), f"({'not ' if new.document.syntax.offside else '!'}{new.text.decode()})"
    return None


def _replaced(sign: Part, text: bytes, around: Part | None = None) -> str:
    source, outer = sign.document.source, around or sign.parent
    new = (source[outer.start : sign.start] + text + source[sign.end : outer.end]).decode()
    return new if outer.is_statement else f"({new})"
