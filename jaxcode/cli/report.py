from pathlib import Path

import click

from jaxcode.cli import options


@click.command("report")
@click.argument("runs", nargs=-1, required=True, type=options.Stored(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="By default RUN/report.html, or comparison.html beside the first of several.",
)
def command(runs: tuple[Path, ...], output: Path | None) -> None:
    """Write one page that compares RUNS. The folder of a sweep stands for all its runs."""
    from jaxcode import storage
    from jaxcode.training import report
    from jaxcode.training.run import Run

    output = output or (runs[0] / "report.html" if len(runs) == 1 else runs[0].resolve().parent / "comparison.html")
    report.write([run for folder in runs for run in Run.find(folder)], output)
    storage.publish(output)
    click.echo(storage.name(output))
