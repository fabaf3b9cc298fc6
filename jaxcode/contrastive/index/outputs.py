"""Groups of clones as text, JSON, SARIF and a page."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rapidfuzz.distance import Indel

from jaxcode import sarif, sources
from jaxcode.contrastive.index import catalogue
from jaxcode.contrastive.index.catalogue import Entry
from jaxcode.contrastive.index.clones import Group

_TOKEN = re.compile(r"\s*(?:[\w$]+|\S)")
_GROUPS_A_PAGE, _MEMBERS_SHOWN = 500, 8


def as_text(groups: Sequence[Group]) -> str:
    return "".join(
        f"{group.score:.3f}  {len(group.members)} functions\n"
        + "".join(f"  {member}\n" for member in group.members)
        + "\n"
        for group in groups
    )


def as_json(groups: Sequence[Group]) -> dict[str, Any]:
    return {
        "groups": [
            {"score": group.score, "members": [each.where() | {"digest": each.digest} for each in group.members]}
            for group in groups
        ]
    }


def _location(entry: Entry) -> dict[str, Any]:
    return sarif.location(entry.path, entry.start_line, entry.end_line)


def as_sarif(groups: Sequence[Group]) -> dict[str, Any]:
    """A result for each group, at its first member."""
    results = [
        {
            "ruleId": "clone",
            "level": "warning",
            "message": {
                "text": f"This function has copies (score {score:.3f}): "
                + ", ".join(f"[copy {number}]({number})" for number in range(1, len(members)))
            },
            "locations": [_location(members[0])],
            "relatedLocations": [{"id": number} | _location(each) for number, each in enumerate(members[1:], 1)],
            "partialFingerprints": {"function/v1": members[0].digest},
        }
        for score, members in groups
    ]
    return sarif.log({"clone": "Functions that are copies of each other"}, results)


def _marked(one: str, other: str) -> list[list[tuple[bool, str]]]:
    """For each side, its stretches of text and whether the other lacks them. White space is no difference."""
    sides = [_TOKEN.findall(code) for code in (one, other)]
    found: list[list[tuple[bool, str]]] = [[], []]
    for tag, *ends in Indel.opcodes(*([token.strip() for token in side] for side in sides)).as_list():
        for own, side, lo, hi in zip(found, sides, ends[::2], ends[1::2], strict=True):
            text = "".join(side[lo:hi])
            own += [(False, text[: len(text) - len(text.lstrip())]), (tag != "equal", text.lstrip())] if text else []
    return found


def as_page(groups: Sequence[Group], summary: str) -> str:
    import jinja2

    source = functools.lru_cache(64)(
        lambda path: catalogue.text_of(sources.of_file(Path(path))).encode(errors="replace")
    )

    def code(entry: Entry) -> str:
        data = source(entry.path)
        line = data[data.rfind(b"\n", 0, entry.start) + 1 : entry.start]
        indent = line[: len(line) - len(line.lstrip())]
        return data[entry.start : entry.end].replace(b"\n" + indent, b"\n").decode(errors="replace")

    shown = [
        (group, [(each, _marked(code(group.members[0]), code(each))) for each in group.members[1:_MEMBERS_SHOWN]])
        for group in groups[:_GROUPS_A_PAGE]
    ]
    template = jinja2.Template(Path(__file__).with_name("clones.html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(shown=shown, count=len(groups), summary=summary, most=_MEMBERS_SHOWN)
