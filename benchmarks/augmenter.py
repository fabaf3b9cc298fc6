"""Variants a second that differ in more than white space, beside terser's minifications a second, on one core."""

import argparse
import json
import os
import time
from pathlib import Path

from minifiers import minify

from jaxcode import contrastive, files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path, help='JavaScript files, or JSON Lines with "program" or "code"')
    args = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # node inherits it
    for path in args.inputs:
        if path.suffix == ".js":
            programs = [path.read_text(encoding="utf-8")]
        else:
            programs = [record.get("program") or record["code"] for _, record in files.read_json_lines(path)]
        minified, _ = minify("terser", [(code, "javascript") for code in programs])
        programs = [code for code, result in zip(programs, minified, strict=True) if result is not None]
        _, terser_seconds = minify(
            "terser", [(code, "javascript") for code in programs], passes=5
        )  # lets its JIT warm up
        start = time.perf_counter()
        variants = [contrastive.augment(code, "javascript", n=20) for code in programs]
        seconds = time.perf_counter() - start
        distinct = sum(
            len({"".join(text.split()) for text in group} - {"".join(code.split())})
            for code, group in zip(programs, variants, strict=True)
        )
        ours, theirs = distinct / seconds, len(programs) / terser_seconds
        rates = {"distinct_of_20": distinct / len(programs), "jaxcode": ours, "terser": theirs, "ratio": ours / theirs}
        print(json.dumps({"input": path.name} | {name: round(value, 1) for name, value in rates.items()}))


if __name__ == "__main__":
    main()
