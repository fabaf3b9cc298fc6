"""Arguments that several commands take."""

from pathlib import Path

import click

FILE = click.Path(dir_okay=False, path_type=Path)
paths = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH ...", type=click.Path(exists=True, path_type=Path)
)
model = click.option("--model", metavar="DIR", help="An export to use instead of the shipped network.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
language = click.option(
    "--language", type=click.Choice(["javascript", "typescript", "python"]), help="Of code that is given as text."
)
