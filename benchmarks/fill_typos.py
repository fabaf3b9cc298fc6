"""How much of its accuracy `fill` keeps when examples are mistyped, on the tasks that show four."""

import argparse
from pathlib import Path

from jaxcode import parallel, synthesis
from jaxcode.synthesis import suites
from jaxcode.synthesis.suites import Problem


def is_solved(problem: Problem) -> bool:
    program = synthesis.learn(problem.shown, [row for row, _ in problem.hidden])
    return program is not None and all(program(row) == output for row, output in problem.hidden)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name, own in (item for path in args.suites for item in suites.read(path).items()):
        problems = [each for each in own if len(each.shown) == 4]
        noisy = ([each.with_noise(count, args.seed) for each in problems] for count in (0, 1, 2))
        clean, one, two = (sum(parallel.map_in_order(is_solved, each, -1)) for each in noisy)
        kept = f"{100 * one / clean:.1f}% and {100 * two / clean:.1f}% kept"
        print(
            f"{name}: of {len(problems)}, solves {clean} clean, {one} with one typo, {two} with two: {kept}", flush=True
        )


if __name__ == "__main__":
    main()
