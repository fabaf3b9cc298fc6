"""Our momentum-contrast step at the paper's size, alone. Prints one JSON line, as `torch_contrastive.py` does."""

import argparse
import json
from pathlib import Path

import jax
import numpy as np
from timing import timed_steps

from jaxcode.contrastive import batches
from jaxcode.contrastive.model import CodeEncoder
from jaxcode.contrastive.objectives import Objective
from jaxcode.syntax.subwords import Subwords
from jaxcode.training import config as configs
from jaxcode.training import hardware, sharding
from jaxcode.training.step import Stepper

LENGTHS = np.loadtxt(Path(__file__).with_name("function_lengths.txt"), dtype=int)


def make_batch(number: int, rows: int, length: int, vocabulary: int) -> batches.Batch:
    """Random functions of real lengths, packed as in training. A key is its query with a tenth of it changed."""
    rng, pairs = np.random.default_rng(number), []
    for size in rng.choice(LENGTHS, int(batches.supply(rows, length) / LENGTHS.mean())):
        query = rng.integers(3, vocabulary, size)
        pairs.append((number * 10_000 + len(pairs), query, np.where(rng.random(size) < 0.1, 3, query)))
    return batches.pack(pairs, rows, length, batches.most_pairs(rows, length, LENGTHS.mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["auto", "xla", "xla_tiled", "cudnn", "cudnn_packed", "splash", "lstm"])
    parser.add_argument("--seconds", type=float, default=3.0)
    parser.add_argument("--tokens", type=int, default=65_536)
    args = parser.parse_args()
    changes = {"model.encoder": "lstm", "model.layers": 2} if args.mode == "lstm" else {"model.attention": args.mode}
    changes |= {"batch_size": args.tokens // 1024, "optimizer.warmup": 0.0, "mesh.data": 1}
    config = configs.override(configs.load("contrastive/paper"), changes)
    subwords, mesh = Subwords.train({"word": 1}, config.data.vocab_size), sharding.make_mesh(config)
    peak = hardware.peak_flops(1)

    with jax.set_mesh(mesh):
        stepper = Stepper(config, lambda rngs: CodeEncoder(config, subwords, rngs), Objective(config), mesh)
        data = [make_batch(number, config.batch_size, config.row_length, config.data.vocab_size) for number in range(8)]
        seconds, log = timed_steps(stepper, data, mesh, args.seconds)

    losses = [float(metrics["loss"]) for metrics in log]
    result = {
        "peer": f"jaxcode-{args.mode}",
        "tokens_per_s": round(sum(int(metrics["tokens"]) for metrics in log[1:]) / seconds),
        "flop_utilisation": round(sum(float(metrics["flops"]) for metrics in log[1:]) / seconds / peak, 3),
        "padding": round(float(np.mean([metrics["padding"] for metrics in log])), 4),
        "losses": [round(loss, 4) for loss in losses[:9]],
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
