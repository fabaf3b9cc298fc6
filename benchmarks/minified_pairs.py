"""Writes the functions of a data set's split, each with its minified form, for `jaxcode eval --data`."""

import argparse
import json
import random
import re
from pathlib import Path

from minifiers import minify

from jaxcode.contrastive import views
from jaxcode.training.datasets import Dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--minifier", choices=["esbuild", "terser"], default="esbuild")
    parser.add_argument("--split", default="test")
    parser.add_argument("--most", type=int, default=1500, help="functions of each language")
    args = parser.parse_args()
    records = Dataset(args.dataset).records(args.split)
    found = [
        pair
        for record in records
        for pair in zip(*(views.texts_of(record, key) for key in ("code", "language")), strict=True)
    ]
    random.Random(0).shuffle(found)
    chosen = [
        pair
        for language in ("javascript", "typescript")
        for pair in [pair for pair in found if pair[1] == language][: args.most]
    ]
    # As the value of an assignment, a function survives minifying and loses its own name.
    minified, _ = minify(args.minifier, [(f"kept = {code}", language) for code, language in chosen])
    with args.output.open("w", encoding="utf-8") as out:
        for (code, language), result in zip(chosen, minified, strict=True):
            if result:
                variant = re.sub(r"^kept=|;\s*$", "", result)
                out.write(json.dumps({"code": code, "variant": variant, "language": language}) + "\n")


if __name__ == "__main__":
    main()
