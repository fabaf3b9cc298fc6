"""One self-contained page that shows a run, or compares several."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from jaxcode import files
from jaxcode.training.config import flatten
from jaxcode.training.run import Run
from jaxcode.training.scores import Scatter

_FIRST = ("loss", "validation/score", "validation/recall@1", "accuracy", "tokens_per_s", "flop_utilisation")


def _image(figure: Figure) -> str:
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=130)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def _curve(measure: str, logs: Sequence[list[dict[str, float]]]) -> str:
    figure = Figure((3.9, 2.6), layout="constrained")
    plot = figure.subplots()
    for number, log in enumerate(logs):
        points = [(record["step"], record[measure]) for record in log if measure in record]
        if points:
            plot.plot(*zip(*points, strict=True), color=f"C{number}", linewidth=1.2, marker="." * (len(points) < 30))
    plot.set(title=measure.replace("_", " "), xlabel="step")
    plot.grid(alpha=0.3)
    return _image(figure)


def _scatter(scatter: Scatter) -> str:
    figure = Figure((5.8, 4.4), layout="constrained")
    plot = figure.subplots()
    plot.scatter(scatter.x, scatter.y, c=[group % 20 for group in scatter.groups], cmap="tab20", s=18, vmin=0, vmax=19)
    plot.set(xticks=[], yticks=[])
    plot.set_title(scatter.title, fontsize=10)
    return _image(figure)


def _describe(number: int, run: Run, log: list[dict[str, float]], name: str) -> dict[str, Any]:
    evaluation = run.evaluation()
    return {
        "name": name,
        "colour": matplotlib.colors.to_hex(f"C{number}"),
        "last": log[-1] if log else None,
        "peak": max((record["loss"] for record in log), default=0),
        "origin": run.origin(),
        "config": dict(flatten(run.config())),
        "evaluation": evaluation,
        "plots": [(plot.title, _scatter(plot)) for plot in evaluation.plots] if evaluation else [],
    }


def write(runs: Sequence[Run], path: Path) -> None:
    logs = [run.metrics() for run in runs]
    names = [run.folder.resolve().name for run in runs]
    if len(set(names)) < len(names):
        names = [str(run.folder) for run in runs]
    found = {measure for log in logs for record in log for measure in record} - {"step", "seconds"}
    measures = [measure for measure in _FIRST if measure in found] + sorted(found.difference(_FIRST))
    described = [_describe(number, *each) for number, each in enumerate(zip(runs, logs, names, strict=True))]
    keys = sorted({key for run in described for key in run["config"]})
    varied = [key for key in keys if len({repr(run["config"].get(key)) for run in described}) > 1]
    pages = jinja2.Environment(loader=jinja2.PackageLoader("jaxcode.training"), autoescape=True, trim_blocks=True)
    curves = [(measure, _curve(measure, logs)) for measure in measures]
    files.write_text(path, pages.get_template("report.html").render(runs=described, varied=varied, curves=curves))
