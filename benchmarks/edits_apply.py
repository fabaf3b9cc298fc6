"""`jaxcode edits apply` beside ast-grep with the equivalent pattern: on a tree of JavaScript, and on one small file."""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

# An example, and the pattern and rewrite that mean the same.
EDITS = {
    "rare call": ("y = Math.pow(a, b);", "y = a ** b;", "Math.pow($A, $B)", "$A ** $B"),
    "common method": ("f(a.indexOf(b) !== -1);", "f(a.includes(b));", "$A.indexOf($B) !== -1", "$A.includes($B)"),
    "operator": ("f(a == b);", "f(a === b);", "$A == $B", "$A === $B"),
    "no word": ("x = x + y;", "x += y;", "$A = $A + $B", "$A += $B"),
    "everywhere": ("a.push(b);", "a.add(b);", "$A.push($$$B)", "$A.add($$$B)"),
}


def timed(command: list[Any]) -> tuple[float, str]:
    """The better of two runs, and what it said."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode > 1:
            raise SystemExit(done.stderr)
    return round(min(times), 2), done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="folders or files")
    parser.add_argument("--ast-grep", default="ast-grep")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "before.js"), Path(scratch, "after.js")
        for path in args.paths:
            lines = sum(each.read_bytes().count(b"\n") for each in (path.rglob("*.js") if path.is_dir() else [path]))
            for name, (old, new, pattern, rewrite) in EDITS.items():
                before.write_text(old), after.write_text(new)
                ours, said = timed(["jaxcode", "edits", "apply", "--before", before, "--after", after, path])
                peer, _ = timed(
                    [args.ast_grep, "run", "--lang", "js", "--pattern", pattern, "--rewrite", rewrite, path]
                )
                places = re.findall(r"Found ([\d,]+) places", said)[0]
                print(json.dumps({"lines": lines, "edit": name, "places": places, "ours_s": ours, "ast_grep_s": peer}))


if __name__ == "__main__":
    main()
