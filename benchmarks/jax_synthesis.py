"""Our step for a synthesiser, alone, on tasks of four examples that fill their padding. Prints one JSON line."""

import argparse
import json

import jax
import numpy as np
from timing import timed_steps

from jaxcode.synthesis import models
from jaxcode.synthesis.characters import Examples
from jaxcode.synthesis.data.batches import Batch
from jaxcode.synthesis.data.records import vocabulary_of
from jaxcode.synthesis.task import Objective
from jaxcode.training import config as configs
from jaxcode.training import sharding
from jaxcode.training.step import Stepper

INPUT, OUTPUT, PROGRAM = 48, 32, 24


def make_batch(seed: int, tasks: int, vocabulary: int) -> Batch:
    rng = np.random.default_rng(seed)
    inputs, outputs = (rng.integers(32, 127, (tasks, 4, length), np.uint8) for length in (INPUT, OUTPUT))
    examples = Examples(inputs, outputs, inputs[..., :0], np.ones((tasks, 1, 4), bool))
    targets = rng.integers(0, vocabulary, (tasks, 1, PROGRAM), np.uint16)
    return Batch(examples, targets, rng.integers(0, OUTPUT, (tasks, 4, PROGRAM), np.int8), targets >= 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["attention_b", "default"])
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--tasks", type=int, default=1024)
    args = parser.parse_args()
    name, changes = ("default", {}) if args.mode == "default" else ("paper", {"model.variant": args.mode})
    config = configs.override(configs.load(f"synthesis/{name}"), changes | {"batch_size": args.tasks, "mesh.data": 1})
    vocabulary, mesh = vocabulary_of(config.data.language), sharding.make_mesh(config)
    with jax.set_mesh(mesh):
        stepper = Stepper(config, lambda rngs: models.build(config, vocabulary, rngs), Objective(), mesh)
        batches = [make_batch(seed, args.tasks, len(vocabulary.tokens)) for seed in range(4)]
        seconds, log = timed_steps(stepper, batches, mesh, args.seconds)
    rates = {name: sum(float(metrics[name]) for metrics in log[1:]) / seconds for name in ("tasks", "flops")}
    print(json.dumps({"tasks_per_s": round(rates["tasks"], 1), "gflop_per_s": round(rates["flops"] / 1e9)}))


if __name__ == "__main__":
    main()
