from pathlib import Path

import click

from jaxcode.errors import InputError


@click.command("export")
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--best", is_flag=True, help="The checkpoint that validated best, and not the newest.")
@click.option("--int8", is_flag=True, help="Store the weights in a quarter of the space.")
def command(run: Path, out: Path, best: bool, int8: bool) -> None:
    """Export a checkpoint of RUN to the folder OUT, with its card."""
    from jaxcode import progress, workflow
    from jaxcode.training.run import Run

    first, *others = Run.find(run)
    if others:
        raise InputError(f"{run}: holds a sweep; name one of its runs, such as {first.folder}")
    progress.say(str(workflow.export_run(first, out, best, int8)))
    click.echo(out)
