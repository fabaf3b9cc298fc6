"""A rule in a line: `$A` stands for any one part, and `$$$A` for any number."""

import string
from collections.abc import Sequence

from jaxcode.edits.rules import facets, patterns
from jaxcode.edits.rules.induction import OPTIONAL, Outline
from jaxcode.edits.rules.parts import BLOCKS, Part
from jaxcode.edits.rules.patterns import RUN, SITE, WHOLE, Condition, Subject

_SAID = {
    "sort": "is a {}",
    "type": "is a {}",
    "name": "is named {}",
    "owner": "belongs to {}",
    "text": "is {}",
    "role": "is a {}",
    "parent": "is in a {}",
    "within": "is inside {}",
    "size": "has {} elements",
    "first": "starts with a {}",
    "constants": "has the constants {}",
    "next": "comes before {}",
    "previous": "comes after {}",
}


class _Describer:
    def __init__(self, outline: Outline, conditions: Sequence[Condition]) -> None:
        self.outline = outline
        self.firm = [each for each in conditions if each.weight > 0.5]
        self.only = {each[:2] for each in self.firm if len(each.values) == 1 and not each.excludes}
        self.letters = iter(string.ascii_uppercase)
        self.shown: dict[Part, str] = {}
        self.labels = {Subject(SITE): "it"}
        self.spelled: set[tuple[Subject, str]] = set()
        opened = {each.variable for each in patterns.flat(outline.pattern) if each.children}
        runs = {each.variable for each in patterns.flat(outline.pattern) if each.kind == RUN}
        for variable, fate in outline.fates.items():
            parts = outline.bindings[variable]
            in_list = variable in runs and parts and (parts[0].parent.is_list or parts[0].parent.type in BLOCKS)
            if fate == OPTIONAL or (in_list and (Subject(variable, WHOLE), "count") not in self.only):
                self.shown |= dict.fromkeys(parts, "") | ({parts[0]: self._letter("$$$")} if in_list else {})
            elif variable not in opened:
                self.shown |= {part: self._part(Subject(variable, n), part) for n, part in enumerate(parts)}
        self.shown |= {part: self.shown.get(same, facets.text(same)) for part, same in outline.repeats.items()}

    def _letter(self, prefix: str = "$") -> str:
        return prefix + next(self.letters, "_")

    def _part(self, subject: Subject, part: Part) -> str:
        if (subject, "text") in self.only or not (part.named or part.field.startswith("operator")):
            self.spelled |= {(subject, facet) for facet in _SAID}
            return self._plain(part, {})
        head = facets.callee(part)
        if (subject, "name") in self.only and (head.type in facets.MEMBERS or not head.children):
            self.spelled |= {(subject, facet) for facet in ("name", "owner", "type", "sort")}
            owner, arguments = facets.owner(part), facets.core(part).child("arguments")
            hidden = {owner: self._letter()} if owner and (subject, "owner") not in self.only else {}
            return self._plain(part, hidden | ({arguments: f"({self._letter('$$$')})"} if arguments else {}))
        brackets = part.type in facets.ARGUMENTS or (part.is_list and part.field in ("parameters", "body"))
        label = self._letter("$$$" if brackets else "$")
        self.labels[subject] = label
        return f"{part.children[0].type}{label}{part.children[-1].type}" if brackets and part.is_list else label

    def _plain(self, part: Part, shown: dict[Part, str]) -> str:
        if part in shown:
            return shown[part]
        if not part.children:
            return part.text.decode()
        tail = ";" * part.text[part.children[-1].end - part.start :].startswith(b";")
        return self._joined(part.children, shown) + tail

    def _joined(self, parts: Sequence[Part], shown: dict[Part, str]) -> str:
        out, end = "", 0
        for part in parts:
            gap, end = part.document.source[end : part.start] if end else b"", part.end
            if text := self._plain(part, shown):
                comma = "," * (gap.lstrip().startswith(b",") and part.named)
                out += comma + " " * bool(gap.strip(b",")) + text
        return out

    def __str__(self) -> str:
        outline = self.outline
        copies = {new: self._plain(old, self.shown) for new, old in (outline.kept | outline.sources).items()}
        old, new = self._joined(outline.site.olds, self.shown), self._joined(outline.site.news, copies)
        clauses = {
            f"{self.labels[each.subject]} {'never ' * each.excludes}{_SAID[each.facet]}".replace("never is", "is not")
            .format(" or ".join(sorted(each.values)))
            .replace("_", " " if each.facet in ("sort", "type", "parent", "first") else "_"): None
            for each in self.firm
            if each.facet in _SAID and each.subject in self.labels and each[:2] not in self.spelled and all(each.values)
        }
        return f"{old}  =>  {new or '(nothing)'}" + (f"  where {', and '.join(clauses)}" if clauses else "")


def describe(outline: Outline, conditions: Sequence[Condition]) -> str:
    if marks := outline.marks:
        forms = {"+": "'$A' + $B + ...", "%": "'$A%s...' % ($B, ...)", "format": "format '$A{}...' with $B, ..."}
        old = forms[facets.value("joins", outline.site.olds[0])]
        return f"{old}  =>  {marks.opener}$A{marks.hole}$B}}...{marks.closer}"
    return str(_Describer(outline, conditions))
