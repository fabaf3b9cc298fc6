"""The TypeScript checker's own inference, on the places that a types model is scored on. Run `npm install` first."""

import argparse
import json
import subprocess
from pathlib import Path

from jaxcode.contrastive.tasks import base
from jaxcode.contrastive.types import evaluation, labelling
from jaxcode.contrastive.types.model import Inferrer
from jaxcode.training import export


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="types")
    parser.add_argument("--data", help="as for `jaxcode eval`")
    args = parser.parse_args()
    exported = export.Export(export.find(args.model))
    functions = [
        each for each in base.to_score(exported, args.data, labelling.label)[0] if each.language == "typescript"
    ]
    jobs = []
    for each in functions:
        stream = labelling.Reading(each.code, "typescript").stream
        code = "".join(item if isinstance(item, str) else item[1] for item in stream)
        jobs.append({"code": code, "places": [label[2:4] for label in each.labels]})
    command = ["node", Path(__file__).with_suffix(".js")]
    done = subprocess.run(command, input=json.dumps(jobs), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    types = [label[-1] for each in functions for label in each.labels]
    methods = {"model": evaluation.by_model(Inferrer.of(exported), functions), "checker": json.loads(done.stdout)}
    print(json.dumps({"places": len(types)} | {name: evaluation.accuracy(own, types) for name, own in methods.items()}))


if __name__ == "__main__":
    main()
