"""One self-contained page that shows a run, or compares several."""

import base64
import dataclasses
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from jaxcode import files
from jaxcode.training.config import flatten
from jaxcode.training.run import Run
from jaxcode.training.scores import Evaluation, Scatter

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
    plot, colours = figure.subplots(), matplotlib.colormaps["tab20"]
    plot.scatter(
        scatter.x, scatter.y, c=colours([group % 20 for group in scatter.groups]), s=5 if scatter.names else 18
    )
    if scatter.names:
        marks = [Line2D([], [], color=colours(n % 20), marker="o", linestyle="") for n in range(len(scatter.names))]
        names = [name.replace("$", r"\$") for name in scatter.names]
        figure.legend(marks, names, loc="outside right center", frameon=False, fontsize=6, markerscale=0.7)
    plot.set(xticks=[], yticks=[])
    plot.set_title(scatter.title, fontsize=10)
    return _image(figure)


def _lines(group: str, across: str, points: dict[str, dict[str, float]]) -> str:
    figure = Figure((5.8, 3.4), layout="constrained")
    plot = figure.subplots()
    for measure in next(iter(points.values())):
        plot.plot(list(points), [values[measure] for values in points.values()], marker="o", label=measure)
    plot.set(xlabel=across, ylabel="%", ylim=(-2, 102))
    plot.set_title(group, fontsize=10)
    plot.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    return _image(figure)


def _bars(group: str, methods: dict[str, dict[str, float]]) -> str:
    figure = Figure((5.8, 1.2 + 0.55 * len(methods)), layout="constrained")
    plot, measures = figure.subplots(), list(next(iter(methods.values())))[:3]
    for number, measure in enumerate(measures):
        places = [place + 0.27 * (number - 1) for place in range(len(methods))]
        plot.barh(places, [values[measure] for values in methods.values()], 0.27, label=measure)
    plot.set_yticks(range(len(methods)), list(methods), fontsize=8)
    plot.set(xlabel="%", xlim=(0, 100))
    plot.invert_yaxis()
    plot.set_title(group, fontsize=10)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return _image(figure)


def _comparison(runs: Sequence[dict[str, Any]]) -> Evaluation:
    """For each group that several runs have, the first method of each."""
    compared, mixed = Evaluation(""), len({run["config"]["system"] for run in runs}) > 1
    for run in runs:
        for name, methods in (own := run["evaluation"] or Evaluation("")).scores.items():
            group = f"{run['config']['system']}, {name}" if mixed else name
            if name not in own.curves and name not in own.breakdowns:
                compared.scores.setdefault(group, {})[run["name"]] = next(iter(methods.values()))
                compared.counts[group] = own.counts[name]
    compared.scores = {group: rows for group, rows in compared.scores.items() if len(rows) > 1}
    return compared


def _describe(number: int, run: Run, log: list[dict[str, float]], name: str) -> dict[str, Any]:
    evaluation, plots = run.evaluation(), []
    if evaluation:
        plots = [(plot.title, _scatter(plot)) for plot in evaluation.plots]
        plots += [(group, _lines(group, by, evaluation.scores[group])) for group, by in evaluation.curves.items()]
    return {
        "name": name,
        "colour": matplotlib.colors.to_hex(f"C{number}"),
        "last": log[-1] if log else None,
        "peak": max((record["loss"] for record in log), default=0),
        "origin": run.origin(),
        "config": dict(flatten(run.config())),
        "evaluation": evaluation,
        "plots": plots,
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
    comparison = _comparison(described)
    bars = [(group, _bars(group, methods)) for group, methods in comparison.scores.items()]
    maps = [
        (run["name"], run["evaluation"].plots[0]) for run in described if run["evaluation"] and run["evaluation"].plots
    ]
    if bars and len(maps) > 1:
        bars += [(name, _scatter(dataclasses.replace(plot, title=f"{name}\n{plot.title}"))) for name, plot in maps]
    page = pages.get_template("report.html")
    files.write_text(path, page.render(runs=described, varied=varied, curves=curves, comparison=comparison, bars=bars))
