"""A program that is analysed once, and then gives any number of variants cheaply."""

import collections
import functools
import random
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from jaxcode.contrastive.augmenter import branches, dead_code, expressions, names
from jaxcode.contrastive.augmenter.dialect import Dialect, Rule
from jaxcode.contrastive.augmenter.javascript import JavaScript, TypeScript
from jaxcode.contrastive.augmenter.python import Python
from jaxcode.contrastive.augmenter.splicing import Fresh, Site, splice
from jaxcode.syntax import layout
from jaxcode.syntax.languages import Language
from jaxcode.syntax.layout import Style
from jaxcode.syntax.scopes import Binding
from jaxcode.syntax.tree import FIXED, LINE, Item, Node, Tree

DIALECTS: dict[str, type[Dialect]] = {"javascript": JavaScript, "typescript": TypeScript, "python": Python}

# How often a variant uses each transform, and at what share of its sites. None draws the share for each variant.
_RATES: dict[str, tuple[float, float | None]] = {
    "reformat": (0.25, 1.0),
    "beautify": (0.25, 1.0),
    "compress": (0.35, 1.0),
    "rename": (0.45, None),
    "mangle": (0.4, 1.0),
    "insert-dead-code": (0.25, 0.15),
    "subsample-lines": (0.25, 0.12),
}
_USUAL_RATE = (0.6, None)
_EXCLUSIVE = (("compress", "beautify", "reformat"), ("mangle", "rename"))


class Variant(NamedTuple):
    stream: list[Item]
    transforms: Collection[str]
    moved: bool  # more than names changed


@functools.cache
def _rules(language: str) -> dict[str, list[Rule]]:
    dialect, by_type = DIALECTS[language], collections.defaultdict(list)
    for role, rule in [*branches.RULES, *expressions.RULES, *dead_code.RULES, *dialect.rules]:
        for type in dialect.roles.get(role, (role,)):
            by_type[type].append(rule)
    return dict(by_type)


class Program:
    """See `Dialect` for `isolated`."""

    def __init__(self, code: str, language: Language, transforms: Collection[str], isolated: bool = False) -> None:
        self.tree = tree = Tree(code, language)
        self.dialect = dialect = DIALECTS[language.name](tree, isolated)
        self.transforms = sorted(transforms)
        shut = self._obey_pragmas(code) | dialect.scopes.frozen_nodes
        self.sites = [site for site in self._find_sites(shut) if site.transform in transforms]
        self.sites.sort(key=lambda site: (site.lo, -site.hi, site.transform != "insert-dead-code"))
        self.renamable = [binding for binding in dialect.scopes.bindings if dialect.can_rename(binding)]
        self._taken = language.reserved | dialect.name_counts.keys() | dialect.scopes.pinned_names
        found = re.search(r"^([ \t]+)[^\s*]", code, re.MULTILINE)
        self._own_style = Style(found[1] if found else language.indent, keep=True)

    def _obey_pragmas(self, code: str) -> set[Node]:
        """Fixes the gaps that hold a pragma, and returns the nodes whose lines it may govern."""
        tree, stream, shut = self.tree, self.tree.stream, set[Node]()
        if not tree.language.pragma.search(code):
            return shut
        start = 0
        for statement in tree.root.children[: 1 if tree.language.offside else None]:
            end = statement.lo if tree.language.offside else statement.hi
            gaps = {at: item for at in range(start, end) if not isinstance(item := stream[at], str)}
            marked = [at for at, gap in gaps.items() if tree.language.pragma.search(gap[1])]
            governs_lines = any("@ts-" in gaps[at][1] for at in marked)
            if governs_lines:
                shut.update(tree.nodes[statement.index : statement.end])
            for at in gaps if governs_lines else marked:
                if gaps[at][0] <= LINE:
                    stream[at] = (FIXED, gaps[at][1])
            start = statement.hi
        return shut

    def _find_sites(self, shut: set[Node]) -> Iterator[Site]:
        tree, dialect = self.tree, self.dialect
        for closed in tree.of_type(dialect.roles["closed"]):
            shut.update(tree.nodes[closed.index + 1 : closed.end])
        # Some sites reach over to a neighbour, which must not be shut either.
        edges = {node.hi for node in shut if node.parent.type in tree.language.blocks}
        rules, blocks = _rules(tree.language.name), dialect.roles["block"]
        for node in reversed(tree.nodes[1:]):
            if node.sealed or node in shut or dialect.is_misread(node):
                continue
            for rule in [*rules.get(node.type, ()), *(rules["statement"] if node.parent.type in blocks else ())]:
                for site in rule(dialect, node):
                    if site.hi <= node.hi or site.hi not in edges:
                        yield site

    def _draw(self, rng: random.Random) -> dict[str, float]:
        """The transforms for one variant, each with the share of its sites to take."""
        chance, few = rng.random, len(self.transforms) <= 2
        share = 0.3 + 0.7 * chance()
        shares = {}
        for name in self.transforms:
            rate, fixed_share = _RATES.get(name, _USUAL_RATE)
            if chance() < (0.8 if few else rate):
                shares[name] = fixed_share or share
        for group in _EXCLUSIVE:
            clashing = [name for name in group if name in shares]
            while len(clashing) > 1:
                del shares[clashing.pop(rng.randrange(len(clashing)))]
        return shares

    def variant(self, rng: random.Random, always: str = "") -> Variant:
        chance, shares = rng.random, self._draw(rng) | ({always: 1.0} if always else {})
        sites = [site for site in self.sites if site.transform in shares and chance() < shares[site.transform]]
        if "mangle" in shares:
            supply, renamed = names.short(rng, self._taken), self.renamable
        else:
            supply = names.wordy(rng, self._taken, snake_case=self.tree.language.offside)
            renamed = [binding for binding in self.renamable if chance() < shares.get("rename", -1) + 0.3]
        stream = self._rename(renamed, supply)
        if sites:
            stream = splice(stream, sites, collections.defaultdict[Fresh, str](supply.__next__))
        return Variant(stream, shares.keys(), moved=bool(sites))

    def _rename(self, bindings: list[Binding], supply: Iterator[str]) -> list[Item]:
        stream, shorthand = self.tree.stream.copy(), self.dialect.roles["shorthand"]
        for binding, name in zip(bindings, supply, strict=False):
            for use in binding.uses:
                stream[use.lo] = f"{binding.name}: {name}" if use.type in shorthand else name
        return stream

    def text(self, variant: Variant, rng: random.Random) -> str:
        language, (stream, transforms, moved) = self.tree.language, variant
        if "compress" in transforms:
            style = Style(" ", spaces=False, comments=False, lines=False)
        elif "beautify" in transforms:
            style = Style(language.indent, quote='"')
        elif "reformat" in transforms:
            indent, quote = rng.choice(("  ", "   ", "    ", "\t")), rng.choice("\"'")
            style = Style(indent, spaces=rng.random() < 0.7, comments=rng.random() < 0.5, quote=quote)
        elif not moved:
            return layout.as_written(stream)
        else:
            style = self._own_style
        return layout.render(stream, self.tree, style)
