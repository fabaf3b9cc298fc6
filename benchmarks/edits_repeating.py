"""Repeats labelled edits from one and from three examples: by the network alone, the rules alone, and both."""

import argparse
import json
import runpy
import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from jaxcode import edits
from jaxcode.edits import autoencoder
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.rules.parts import Document
from jaxcode.syntax import languages

type Pairs = Sequence[tuple[str, str]]


def by_network(pairs: Pairs) -> Callable[[str], str]:
    """With several examples, the result that its own Δ finds likeliest, among those that change something."""
    model = autoencoder.load()
    deltas = model.deltas([Example(Edit(*pair, "javascript")) for pair in pairs])

    def apply(code: str) -> str:
        target = Example(Edit(code, code, "javascript"))
        results = [(delta, text) for delta in deltas if (text := model.apply([delta], [target])[0]) and text != code]
        if len(results) < 2:
            return results[0][1] if results else code
        scores = [model.likelihoods([delta], [Example(Edit(code, text, "javascript"))])[0] for delta, text in results]
        return results[int(np.argmax(np.nan_to_num(scores, nan=-1e9)))][1]

    return apply


class Timed:
    """The rules, with or without the network. It notes how long each statement takes, and who decided."""

    def __init__(self, network: bool) -> None:
        self.network, self.counts = network, Counter[str]()
        self.seconds: dict[bool, list[float]] = {False: [], True: []}

    def __call__(self, pairs: Pairs) -> Callable[[str], str]:
        try:
            edit = edits.learn(pairs, network=self.network)
        except ValueError:
            self.counts["refused"] += 1
            return str

        def apply(code: str) -> str:
            start = time.perf_counter()
            result = edit.apply(code)
            taken, document = time.perf_counter() - start, Document(code.encode(), languages.JAVASCRIPT)
            self.seconds[self.network and edit.adviser.has_questions(document, edit.book.places(document))].append(
                taken
            )
            return result

        return apply

    def facts(self) -> dict[str, float]:
        names = {False: "rules_ms", True: "network_ms"}
        times = {names[asked]: round(1e3 * statistics.median(own), 2) for asked, own in self.seconds.items() if own}
        share = len(self.seconds[True]) / sum(map(len, self.seconds.values()))
        return times | {"network_asked": round(100 * share, 2)} | dict(self.counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="gzipped JSON Lines with `label`, `before` and `after`")
    parser.add_argument("--peer", type=Path, default=Path(__file__).parents[2] / "shared" / "peers" / "anti_unify.py")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--network-seeds", type=int, default=3, help="the network alone is slow; 0 leaves it out")
    args = parser.parse_args()
    peer = runpy.run_path(str(args.peer))
    for shots in (1, 3):
        methods = {"anti-unification": peer["learn"], "exact": Timed(False), "both": Timed(True), "network": by_network}
        for name, method in methods.items():
            if seeds := args.network_seeds if name == "network" else args.seeds:
                scores = peer["score"](method, args.data, shots, seeds)
                facts = method.facts() if isinstance(method, Timed) else {}
                print(json.dumps({"examples": shots, "method": name} | scores | facts), flush=True)


if __name__ == "__main__":
    main()
