"""Our step for the default edit model, alone, on packed random rewrites. Prints one JSON line."""

import argparse
import json

import jax
from timing import timed_steps

from jaxcode import builders
from jaxcode.edits.task import Task
from jaxcode.training import config as configs
from jaxcode.training import hardware, sharding
from jaxcode.training.datasets import Dataset
from jaxcode.training.step import Stepper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["default", "adamw"], help="the config's Muon, or PyTorch's optimiser")
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--rows", type=int, default=2048)
    args = parser.parse_args()
    changes = {"batch_size": args.rows, "mesh.data": 1, "data.share": 0, "text.share": 0}
    changes |= {"synthetic.sources": "python:stdlib", "synthetic.rules": 50 * args.rows if args.rows < 100 else 20_000}
    changes |= {"optimizer.name": "adamw"} if args.mode == "adamw" else {}
    config = configs.override(configs.load("edits/default"), changes)
    task, mesh = Task(config, Dataset(builders.build_for(config.synthetic))), sharding.make_mesh(config)
    with jax.set_mesh(mesh):
        stepper = Stepper(config, task.model, task.objective, mesh)
        seconds, log = timed_steps(stepper, [task.batches[number] for number in range(4)], mesh, args.seconds)
    flops = sum(float(metrics["flops"]) for metrics in log[1:]) / seconds
    rates = {"rows_per_s": round(args.rows * (len(log) - 1) / seconds, 1), "gflop_per_s": round(flops / 1e9)}
    print(json.dumps(rates | {"flop_utilisation": round(flops / hardware.peak_flops(1), 3)}))


if __name__ == "__main__":
    main()
