import json
from pathlib import Path

import click

from jaxcode.cli import options, starting


@click.command("name")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("-n", "count", type=click.IntRange(1, 20), default=3, show_default=True, help="Names for each function.")
@options.as_json
@options.model
def command(file: Path, count: int, as_json: bool, model: str | None) -> None:
    """Suggest names for the functions of FILE, from their bodies alone."""
    starting.quickly(small=True)
    from jaxcode import sources
    from jaxcode.contrastive.index import catalogue
    from jaxcode.contrastive.names import labelling, suggesting

    source = sources.of_file(file)
    found = [each for each in catalogue.functions_of(source) if not labelling.is_fixed(each.name)]
    results = []
    for each, names in zip(found, suggesting.load(model).name(found, source.language, count), strict=True):
        suggestions = [{"name": name, "confidence": chance} for name, chance in names]
        results.append(
            {"name": each.name, "start_line": each.start_line, "end_line": each.end_line, "suggestions": suggestions}
        )
        if not as_json:
            listed = ", ".join(f"{name} {chance:.0%}" for name, chance in names)
            click.echo(f"{file}:{each.start_line} {each.name or '(anonymous)'}: {listed}")
    if as_json:
        click.echo(json.dumps({"functions": results}, indent=2))
    if not found:
        click.echo(f"{file} has no function to name", err=True)
