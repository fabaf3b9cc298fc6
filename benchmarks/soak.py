"""Kills a training run at random moments, half of them within a save, and checks that nothing was lost."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from jaxcode.training.run import Run


def command(config: str, folder: Path, steps: int, more: Sequence[str]) -> list[str]:
    changes = {"steps": steps, "log_every_steps": 1, "checkpoint_every_steps": 5, "eval_every_steps": 0}
    settings = (f"--config.{key}={value}" for key, value in changes.items())
    return [sys.executable, "-m", "jaxcode", "train", config, "--workdir", str(folder), *settings, *more]


def kill_once(arguments: Sequence[str], run: Run, rng: random.Random, in_save: bool) -> bool:
    """Whether it was still running. The moment is drawn from its start, or from when it next saves."""
    before, stale = run.saved_step(), set(run.checkpoints.glob("*tmp*"))
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None and run.saved_step() == before:
            if in_save and rng.random() < 0.2 and set(run.checkpoints.glob("*tmp*")) - stale:
                break
            if not in_save and rng.random() < 0.0003:
                break
            time.sleep(0.002)
        time.sleep(rng.random() * (0.02 if in_save else 0.3))
        process.kill()
        errors = process.communicate()[1].decode()
    if process.returncode not in (0, -9) or run.saved_step() < before or "damaged" in errors:
        raise SystemExit(f"work was lost, or the run failed:\n{errors}")
    return process.returncode != 0


def soak(config: str, folder: Path, kills: int, more: Sequence[str] = (), seed: int = 0) -> dict[str, int]:
    steps, rng, whole, killed = 12 * kills, random.Random(seed), Run(folder / "whole"), Run(folder / "killed")
    subprocess.run(command(config, whole.folder, steps, more), capture_output=True, check=True)
    arguments = command(config, killed.folder, steps, more)
    hits = sum(kill_once(arguments, killed, rng, number % 2 == 0) for number in range(kills))
    subprocess.run(arguments, capture_output=True, check=True)
    logs = [[(record["step"], record["loss"]) for record in run.metrics()] for run in (whole, killed)]
    weights = [(run.export / "weights.safetensors").read_bytes() for run in (whole, killed)]
    if logs[0] != logs[1] or weights[0] != weights[1] or len(logs[0]) != steps:
        raise SystemExit("the killed run's losses or weights differ from those of the whole one")
    return {"kills": hits, "steps": steps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default="contrastive/tiny")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args, more = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(soak(args.config, Path(folder), args.kills, more, args.seed)))


if __name__ == "__main__":
    main()
