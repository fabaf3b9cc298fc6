"""Learns from the first part of a history, and counts the suggestions that later commits really made."""

import argparse
import collections
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcode.edits.data import mining, statements
from jaxcode.edits.edit import Edit
from jaxcode.edits.repeating import grouping, suggesting, tree
from jaxcode.edits.snippets import WORD
from jaxcode.sources import git

type Proposal = tuple[str, str, str]  # a path, a statement, and what it is to become


def _form(text: str) -> str:
    return "".join(text.split()).replace("'", '"').replace(";", "")


def _change(before: str, after: str) -> tuple[Counter[str], Counter[str]]:
    old, new = (Counter(WORD.findall(text.replace("'", '"').replace(";", ""))) for text in (before, after))
    return old - new, new - old


def is_made(proposal: Proposal, later: Sequence[Edit]) -> bool:
    """Whether a later edit of that file took that very statement, and gave it that form or made that replacement."""
    before, after = map(_form, proposal[1:])
    gone, come = _change(*proposal[1:])
    for edit in (edit for edit in later if before in _form(edit.before)):
        theirs = _change(*edit[:2])
        replaced = bool(gone and come) and gone <= theirs[0] and come <= theirs[1]
        if replaced or (gone, come) == theirs or (after not in before and after in _form(edit.after)):
            return True
    return False


def replayed(past: Sequence[Edit], code: tree.Code) -> Iterator[Proposal]:
    """The baseline: a statement that was changed before is changed so again; the most often and lately first."""
    counts = Counter((_form(edit.before), edit.after) for edit in reversed(past))
    best = {before: (rank, after) for rank, ((before, after), _) in reversed(list(enumerate(counts.most_common())))}
    found = [
        (best[_form(text)][0], (path, text, best[_form(text)][1]))
        for path, document in code.documents({edit.language for edit in past})
        for text in statements.of_file(document.source.decode(), document.syntax, 600)
        if _form(text) in best
    ]
    return (proposal for _, proposal in sorted(found))


def scored(proposals: Sequence[Proposal], later: Sequence[Edit]) -> dict[str, int]:
    by_path = collections.defaultdict(list)
    for edit in later:
        by_path[edit.path].append(edit)
    made = [is_made(each, by_path[each[0]]) for each in dict.fromkeys(proposals)]
    return {"proposed": len(made), "made": sum(made), "of the first 20": sum(made[:20])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.5, 0.75], help="of the main line, that is past")
    parser.add_argument("--threshold", type=float, default=suggesting.LEAST)
    args = parser.parse_args()
    for source in args.repositories:
        repository, totals, start = git.Repository(source), collections.defaultdict(Counter), time.perf_counter()
        line = repository.run("rev-list", "--first-parent", "--reverse", "HEAD", "--").decode().split()
        edits = grouping.read(source, mining.CODE, Counter())
        for share in args.shares:
            known = set(repository.commits(last := line[int(share * len(line))]))
            past, later = ([edit for edit in edits if (edit.commit in known) == side] for side in (True, False))
            code, habits = tree.Code(repository, (), Counter(), last), suggesting.habits(grouping.group(past))
            found = suggesting.suggest(
                habits, code.documents({each.book.language for each in habits}), least=args.threshold
            )
            totals["suggest"].update(scored([(each.path, each.before, each.after) for each in found], later))
            totals["replay"].update(scored(list(replayed(past, code)), later))
        print(json.dumps({"repository": source, **totals, "seconds": round(time.perf_counter() - start)}), flush=True)


if __name__ == "__main__":
    main()
