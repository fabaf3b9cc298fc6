import json
from pathlib import Path

import click

from jaxcode.cli import options, starting


@click.command("search")
@click.argument("query")
@options.paths
@click.option("-n", "count", type=click.IntRange(1), default=10, show_default=True, help="How many functions.")
@options.as_json
@options.language
@options.model
def command(
    query: str, paths: tuple[Path, ...], count: int, as_json: bool, language: str | None, model: str | None
) -> None:
    """Find the functions most like QUERY: code, a file, FILE:LINE[:COLUMN], or - for standard input."""
    starting.quickly(small=True)
    from jaxcode.contrastive.index import searching
    from jaxcode.contrastive.index.catalogue import Catalogue

    catalogue = Catalogue(model)
    found = searching.search(catalogue, searching.query_of(query, language), paths, count)
    if as_json:
        click.echo(json.dumps({"results": [{"score": score} | entry.where() for score, entry in found]}, indent=2))
    else:
        click.echo("".join(f"{score:.3f}  {entry}\n" for score, entry in found), nl=False)
    click.echo(f"Among {catalogue.summary()}", err=True)
