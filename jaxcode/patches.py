"""Unified diffs that `git apply` takes."""

import difflib
import io
import os
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import Indel


def name_of(path: Path, root: Path | None = None) -> str:
    """From the working folder. Git takes no `..`, so a file outside it is named from its repository, or from `root`."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (links must stay as they are)
    tops = (folder for folder in whole.parents if (folder / ".git").exists())
    homes = (Path.cwd(), next(tops, None), root and root.absolute(), whole.parent)
    return next(whole.relative_to(home) for home in homes if home and home in whole.parents).as_posix()


def _span(lo: int, hi: int) -> bytes:
    return b"%d" % hi if hi - lo == 1 else b"%d,%d" % (lo + (hi > lo), hi - lo)


def _opcodes(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[str, int, int, int, int]]:
    """difflib's own search is many times slower."""
    found: list[tuple[str, int, int, int, int]] = []
    numbers = {line: number for number, line in enumerate((*old, *new))}
    for tag, a, b, c, d in Indel.opcodes([numbers[line] for line in old], [numbers[line] for line in new]).as_list():
        if found and tag != "equal" != found[-1][0]:
            found[-1] = ("replace", found[-1][1], b, found[-1][3], d)
        else:
            found.append((tag, a, b, c, d))
    return found


def patch(name: str, before: bytes, after: bytes) -> bytes:
    if before == after:
        return b""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    matcher = difflib.SequenceMatcher[bytes]()
    matcher.opcodes = _opcodes(old, new)  # type: ignore[attr-defined]
    lines = [os.fsencode(f"{mark}/{name}") + b"\t" * (" " in name) + b"\n" for mark in ("--- a", "+++ b")]
    for hunk in matcher.get_grouped_opcodes():
        lines.append(b"@@ -%s +%s @@\n" % (_span(hunk[0][1], hunk[-1][2]), _span(hunk[0][3], hunk[-1][4])))
        for tag, a, b, c, d in hunk:
            lines += [(b" " if tag == "equal" else b"-") + line for line in old[a:b]]
            lines += [b"+" + line for line in new[c:d] if tag != "equal"]
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
