"""From a config to a report: data, training, export, evaluation."""

import dataclasses
import importlib.metadata
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

import jaxcode
from jaxcode import builders, files, progress, systems
from jaxcode.errors import InputError
from jaxcode.training import config as configs
from jaxcode.training import export, hardware, loop, report, sharding
from jaxcode.training.checkpoints import Checkpoints
from jaxcode.training.datasets import Dataset
from jaxcode.training.run import Run
from jaxcode.training.scores import Evaluation


def train(name: str, workdir: Path, changes: Mapping[str, Any], point: int | None = None) -> Path:
    """Runs each point of a config in turn, or only one. Returns the path of the report."""
    points = configs.points(name, changes)
    if point is not None and not 0 <= point < len(points):
        raise InputError(f"--point {point}: {name} has the points 0 to {len(points) - 1}")
    for each in points if point is None else [points[point]]:
        if each.name:
            progress.say(f"Point {each.name}")
        train_one(_linked(each.config, [workdir / other.name for other in points]), Run(workdir / each.name))
    runs = [run for each in points if (run := Run(workdir / each.name)).exists()]
    report.write(runs, workdir / "report.html")
    return workdir / "report.html"


def _linked(config: ConfigDict, runs: Sequence[Path]) -> ConfigDict:
    """A value `point:N` stands for the run of that point of the sweep."""
    folders = {f"point:{number}": str(run.resolve()) for number, run in enumerate(runs)}
    links = {
        key: folders[value] for key, value in configs.flatten(config) if isinstance(value, str) and value in folders
    }
    return configs.override(config, links)


def train_one(config: ConfigDict, run: Run) -> None:
    mesh = sharding.make_mesh(config)
    with run.claim():
        dataset, *others = (Dataset(builders.build_for(section)) for section in configs.data_sections(config))
        task = systems.module(config.system, "task").Task(config, dataset, *others)
        origin: dict[str, Any] = {"data": dataset.facts, "commit": _commit(), "hardware": hardware.describe(mesh.size)}
        origin |= {"more_data": [other.facts for other in others]} if others else {}
        run.begin(config, origin, task.assets)
        loop.train(config, task, run, mesh)
        evaluation = export_run(run, run.export, plots=True)
        files.write_json(run.evaluation_file, dataclasses.asdict(evaluation))
        progress.say(f"\n{evaluation}\n")


def export_run(run: Run, out: Path, best: bool = False, int8: bool = False, plots: bool = False) -> Evaluation:
    """Exports the newest or the best checkpoint. The scores on its card are those of the weights as stored."""
    if not run.saved_step():
        raise InputError(f"{run.folder}: has no checkpoint yet")
    if out.exists() and not (out.is_dir() and export.is_replaceable(out, run.assets)):
        raise InputError(f"{out}: holds more than an earlier export, so it won't be replaced")
    with Checkpoints(run.checkpoints) as checkpoints:
        step = (checkpoints.best() if best else checkpoints.latest()) or 0
        params = checkpoints.params(step)
    config = run.config()
    seconds = max(record["seconds"] for record in run.metrics() if record["step"] <= step)
    card = run.origin() | {"config": config, "steps": step, "training_seconds": round(seconds, 1)}
    card["jaxcode"] = importlib.metadata.version("jaxcode")
    with files.new_folder(out) as folder:
        export.write(folder, config, params, run.assets, card, int8)
        evaluation = systems.module(config["system"], "evaluation").evaluate(export.Export(folder), plots=plots)
        files.write_json(folder / export.CARD, card | {"evaluation": evaluation.summary()})
    return evaluation


def _commit() -> str | None:
    """Of jaxcode's own checkout, where it runs from one."""
    root = Path(jaxcode.__file__).parents[1]
    if not (root / ".git").exists():
        return None
    try:
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
        return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
