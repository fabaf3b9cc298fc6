from pathlib import Path

import click

from jaxcode.cli import options
from jaxcode.errors import InputError


@click.command("export")
@click.argument("run")
@click.argument("out", type=options.Stored(path_type=Path))
@click.option("--best", is_flag=True, help="The checkpoint that validated best, and not the newest.")
@click.option("--int8", is_flag=True, help="Store the weights in a quarter of the space.")
@click.option("--stablehlo", is_flag=True, help="Write one file for serving instead. RUN may then be any model.")
def command(run: str, out: Path, best: bool, int8: bool, stablehlo: bool) -> None:
    """Export a checkpoint of RUN to the folder OUT, with its card."""
    from jaxcode import files, progress, storage

    if stablehlo:
        from jaxcode.training import export, serving

        if best or int8:
            raise InputError("--stablehlo reads an export; make that first, with --best or --int8")
        data = serving.stablehlo(export.Export(export.find(run)))
        out.parent.mkdir(parents=True, exist_ok=True)
        with files.new_file(out) as file:
            file.write(data)
        storage.publish(out)
    else:
        from jaxcode import workflow
        from jaxcode.training.run import Run

        first, *others = Run.find(storage.fetched(run))
        if others:
            raise InputError(f"{run}: holds a sweep; name one of its runs, such as {first}")
        progress.say(str(workflow.export_run(first, storage.fetched(out), best, int8)))
    click.echo(storage.name(out))
