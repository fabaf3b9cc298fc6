"""One edit, as it is mined, stored and read."""

from typing import NamedTuple


class Edit(NamedTuple):
    before: str
    after: str  # the same as `before` where the code is to be left alone
    language: str
    preceding: str = ""  # the lines around it
    succeeding: str = ""
    project: str = ""
    commit: str = ""
    path: str = ""
    label: str = ""  # of a fixer, a random rewrite or an intent

    def fingerprint(self) -> int:
        """The same, within a process, for edits that differ only in white space."""
        return hash("".join(f"{self.before}\0{self.after}".split()))


UNCHANGED = "unchanged"  # the label of code that no fixer touches


def diff_lines(before: str, after: str) -> list[str]:
    return [mark + line for mark, text in (("- ", before), ("+ ", after)) for line in text.splitlines()]
