"""The groups of like edits in a history, found by Δ."""

import collections
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jaxcode import progress
from jaxcode.edits import autoencoder
from jaxcode.edits.data import formats, mining
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.repeating import examples
from jaxcode.edits.rules.learning import Learner, Shown
from jaxcode.sources import git
from jaxcode.training import locating

_MOST_TOKENS = 100
_RADIUS = 0.3  # of a group of gists, which have unit length
_TYPICAL = 8  # edits of a group, that its rule is learned from
_BLOCK = 4096  # edits that are parsed at a time


class Group(NamedTuple):
    members: list[int]  # the most typical first
    rule: str
    centroid: np.ndarray


class History(NamedTuple):
    edits: list[Edit]
    gists: np.ndarray
    groups: list[Group]  # the largest first; an edit that is like no other is in none

    def commits(self, group: Group) -> list[str]:
        return list(dict.fromkeys(self.edits[n].commit for n in sorted(group.members) if self.edits[n].commit))


def read(source: str, names: Collection[str], skipped: Counter[str], last: str = "HEAD") -> list[Edit]:
    """Of a repository, where an edit counts once in each commit that makes it; or of a file of edits."""
    if Path(source).is_file():
        return [
            edit
            for edit in formats.read(Path(source))
            if edit.before != edit.after and edit.language in (names or [edit.language])
        ]
    repository = git.Repository(source)
    return list(mining.mine(repository, names or mining.CODE, _MOST_TOKENS, skipped, last=last, repeats=True))


def gists_of(edits: Sequence[Edit], model: locating.Model) -> np.ndarray:
    network = autoencoder.load(model)
    blocks = [np.zeros((0, network.network.gist_width), np.float32)]
    with progress.bar(None, "Reading", "edits", total=len(edits), delay=2, leave=False) as bar:
        for start in range(0, len(edits), _BLOCK):
            blocks.append(network.gists(network.vectors([Example(edit) for edit in edits[start : start + _BLOCK]])))
            bar.update(len(blocks[-1]))
    return np.concatenate(blocks)


def group(edits: Sequence[Edit], model: locating.Model = None) -> History:
    """BIRCH finds as many groups as there are, in one pass. Those that come to the same rule are then joined."""
    from sklearn.cluster import Birch

    gists, by_rule = gists_of(edits, model), collections.defaultdict[tuple[str, str], list[int]](list)
    for family in sorted({examples.family(edit.language) for edit in edits}):
        own = np.array([n for n, edit in enumerate(edits) if examples.family(edit.language) == family])
        labels = Birch(threshold=_RADIUS, n_clusters=None).fit_predict(gists[own])
        order = np.argsort(labels, kind="stable")
        for members in np.split(own[order], np.flatnonzero(np.diff(labels[order])) + 1):
            if len(members) > 1:
                by_rule[family, _rule([edits[n] for n in _by_typicality(gists, members)[:_TYPICAL]])] += (
                    members.tolist()
                )
    groups = [
        Group(_by_typicality(gists, np.array(members)), rule, _unit(gists[members].mean(0)))
        for (_, rule), members in by_rule.items()
    ]
    return History(list(edits), gists, sorted(groups, key=lambda each: (-len(each.members), each.rule)))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def _by_typicality(gists: np.ndarray, members: np.ndarray) -> list[int]:
    return members[np.argsort(-gists[members] @ gists[members].mean(0), kind="stable")].tolist()


def _rule(typical: Sequence[Edit]) -> str:
    """That which most of them follow."""
    learner = Learner(typical[0].language)
    votes = Counter(draft for edit in typical for draft in dict.fromkeys(learner.add(Shown(edit.before, edit.after))))
    return (
        str(votes.most_common(1)[0][0].finished())
        if votes
        else "  =>  ".join(" ".join(side.split()) for side in typical[0][:2])
    )
