"""A rule while it is being learned: loosened by more examples, and sharpened by places to leave alone."""

import dataclasses
from collections.abc import Sequence

from jaxcode.edits.rules import describing, facets, priors
from jaxcode.edits.rules.differences import Site
from jaxcode.edits.rules.induction import DROPPED, Outline
from jaxcode.edits.rules.patterns import FIRM, SITE, WHOLE, Bindings, Condition, Rule, Template
from jaxcode.edits.rules.priors import LIKELY, SURE, WORDS

# How often two places that have nothing to do with each other agree on a fact.
_BY_CHANCE = {"text": 0.2, "name": 0.25, "owner": 0.3, "within": 0.2, "constants": 0.2, "type": 0.3, "first": 0.3}
_COMMON = frozenset(["", "identifier", "member_expression", "attribute", "this", "self", "variable", "value", "0", "1"])
_ORDINARY = _COMMON | facets.CALLS
_OUTWARD = ("within", "parent", "next", "previous")
_SHAPES = ("parent", "role", "within", "sort", "type", "first", "size", "count", "constants")
_MOST_WIDENINGS = 3


def _shape(templates: Sequence[Template]) -> tuple[object, ...]:
    return tuple((each.kind, each.variable, each.label, _shape(each.children)) for each in templates)


class Draft:
    def __init__(self, site: Site) -> None:
        """It takes in the code around the change until something tells its places from all others."""
        for _ in range(_MOST_WIDENINGS + 1):
            self.outline = Outline(site)
            self.conditions = priors.conditions(self.outline)
            anchored = priors.anchors(self.outline, self.conditions)
            wider = site.wider()
            if not wider or (anchored and not _borrows(self.outline, wider)):
                break
            site = wider
        self.conditions = self.conditions if anchored else priors.tightened(self.outline, self.conditions)
        self.site, self.shape = self.outline.site, (self.outline.pattern, _shape(self.outline.template))
        self.sites = [self.site]
        self._seen = {tuple(part.key for part in self.site.olds)}

    @property
    def rule(self) -> Rule:
        unit = self.site.homes[1].document.unit.decode() or "  "
        return Rule(self.outline.pattern, self.outline.template, tuple(self.conditions), unit)

    def finished(self) -> Rule:
        weighty = tuple(each for each in self.conditions if each.weight >= 0.1)
        return dataclasses.replace(self.rule, conditions=weighty, text=describing.describe(self.outline, weighty))

    def merge(self, other: "Draft") -> bool:
        """What both agree on becomes likelier to matter, and what they don't, less."""
        self.sites.append(other.site)
        bindings, key = other.outline.bindings, tuple(part.key for part in other.site.olds)
        agreed = [each for each in self.conditions if each.holds(bindings) and len(each.values) == 1]
        others = priors.anchors(self.outline, agreed)
        theirs = {each[:2]: each.weight for each in other.conditions}
        self.conditions = [
            self._agreed(each, key not in self._seen) if each.holds(bindings) else self._broken(each, bindings, others)
            for each in (own._replace(weight=min(own.weight, theirs.get(own[:2], 1))) for own in self.conditions)
        ]
        self._seen.add(key)
        return True

    def _agreed(self, condition: Condition, is_news: bool) -> Condition:
        if not is_news or len(condition.values) > 1 or condition.values & _COMMON:
            return condition
        odds = condition.weight / (1 - condition.weight) / _BY_CHANCE.get(condition.facet, 0.6)
        return condition._replace(weight=min(odds / (1 + odds), max(SURE, condition.weight)))

    def _broken(self, condition: Condition, bindings: Bindings, other_anchors: int) -> Condition:
        weight, subject = min(condition.weight, 0.1) / 2, condition.subject
        if condition.facet in WORDS and condition.weight >= FIRM:
            part = self.outline.bindings[subject.variable][subject.element]
            gone = self.outline.fates.get(subject.variable) == DROPPED and facets.sort(part) != "constant"
            weight = condition.weight if gone or not other_anchors else weight
        elif condition.facet in ("role", "parent", "sort") and condition.weight >= LIKELY:
            weight = LIKELY if len(condition.values) == 1 else weight
        return condition._replace(values=condition.values | {condition.value(bindings)}, weight=weight)

    def exclude(self, bindings: Bindings, how: str) -> bool:
        """Rules a place out by the likeliest fact that tells it from the examples, if there is one.

        `how` is "told" for a place that is to be left alone, "passed" for one that an example happens to leave alone,
        and "made" for the rule's own result. The last two aren't told apart by mere names.
        """
        broken = [each for each in self.conditions if not each.holds(bindings) and not each.excludes]
        wraps = how == "made" and priors.is_wrapping(self.outline)
        if wraps:
            own = self.outline.pattern[0].variable
            inner = [each for each in broken if each.facet == "type" and each.subject.variable == own]
            outer = [each for each in broken if each.subject.variable == SITE and each.facet in _OUTWARD]
            outer.sort(key=lambda each: _OUTWARD.index(each.facet))
            broken = [each for each in (*inner, *outer) if each.value(bindings)][:1]
        elif how != "told":
            broken = [each for each in broken if each.facet in (_SHAPES if how == "passed" else ("sort", "count"))]
            broken = [each for each in broken if each.value(bindings) not in ({""} if how == "made" else _ORDINARY)]
        if not broken:
            return False
        best = max(broken, key=lambda each: (each.weight, *self._plainness(each, bindings)))
        if wraps or how == "passed" or len(best.values) > 1:
            self.conditions.append(Condition(*best[:2], frozenset([best.value(bindings)]), SURE, excludes=True))
        else:
            self.conditions[self.conditions.index(best)] = best._replace(weight=SURE)
        return True

    def _plainness(self, condition: Condition, bindings: Bindings) -> tuple[bool, bool, int]:
        """Among facts that are as likely, a constant tells more than a shape, and a shape more than a name."""
        facet = condition.facet
        rank = -_SHAPES.index(facet) if facet in _SHAPES else -len(_SHAPES)
        inside = condition.subject.variable != SITE and condition.subject.element != WHOLE
        return inside and facet in _SHAPES, condition.value(bindings) not in _COMMON, rank


def _borrows(outline: Outline, wider: Site) -> bool:
    """Whether the new code uses a variable from just outside the change, or leaves out a type that is given there."""
    gone = {part.key for old in outline.site.olds for part in old.walk() if part.field == "type"}
    gone -= {part.key for new in outline.site.news for part in new.walk()}
    if any(part.field == "type" and part.key in gone for part in (*wider.olds[0].children, *wider.homes[0].children)):
        return True
    copied = {part for new in (*outline.kept, *outline.sources) for part in new.walk()}
    fresh = {part.key for new in outline.site.news for part in new.walk() if part not in copied and _is_value(part)}
    return any(part.key in fresh for old in wider.olds for part in old.children if facets.is_variable(part))


def _is_value(part: facets.Part) -> bool:
    return facets.is_identifier(part) and not facets.is_member_name(part) and part.type != "this"
