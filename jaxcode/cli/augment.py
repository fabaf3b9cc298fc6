import json
import sys
from pathlib import Path

import click

from jaxcode.errors import InputError


def _list_transforms(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from jaxcode.contrastive.transforms import TRANSFORMS

        click.echo("\n".join(f"{name:<18}{meaning}" for name, meaning in TRANSFORMS.items()))
        context.exit()


@click.command("augment")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("-n", "count", type=click.IntRange(1), default=1, show_default=True, help="How many variants.")
@click.option("--seed", default=0, show_default=True)
@click.option("--transforms", metavar="A,B", help="Only these transforms.")
@click.option("--lossy", is_flag=True, help="Also drop statements, which changes behaviour.")
@click.option("--language", help="javascript, typescript or python; by default, from the file's extension.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@click.option("--subwords", is_flag=True, help="Print each variant as the subwords that the encoder reads.")
@click.option("--model", help="With --subwords: the export whose tokenizer is used.")
@click.option(
    "--list", is_flag=True, is_eager=True, expose_value=False, callback=_list_transforms, help="List the transforms."
)
def command(
    file: Path,
    count: int,
    seed: int,
    transforms: str | None,
    lossy: bool,
    language: str | None,
    as_json: bool,
    subwords: bool,
    model: str | None,
) -> None:
    """Print variants of FILE that behave as it does."""
    from jaxcode import contrastive, files
    from jaxcode.contrastive.transforms import select
    from jaxcode.syntax import languages

    table = languages.named(language) if language else languages.of_path(file)
    if table is None:
        raise InputError(f"{file}: can't tell its language from its name; pass --language")
    chosen = select(transforms, lossy)
    with click.open_file(file, "rb") as stream:
        data = stream.read(languages.MAX_BYTES + 1)
    if len(data) > languages.MAX_BYTES:
        raise InputError(f"{file}: larger than the limit of {languages.MAX_BYTES >> 20} MiB")
    code, encoding = files.decode_with_encoding(data, file)
    try:
        if subwords:
            from jaxcode.contrastive import encoder, views

            variants = views.as_subwords(code, table, encoder.load(model).subwords, chosen, count, seed)
        else:
            variants = contrastive.augment(code, table.name, count, seed, chosen, lossy)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if len(variants) < count:
        click.echo(f"{file}: these transforms give only {len(variants)} variants of it", err=True)

    if as_json:
        click.echo(json.dumps(variants, indent=2))
        return
    newline = "\r\n" if "\r\n" in code else "\n"
    texts = [text if text.endswith("\n") else text + newline for text in variants]
    if count > 1:
        texts = [f"{table.comment} variant {number}{newline}{text}" for number, text in enumerate(texts, 1)]
    text = newline.join(texts)
    # Redirected, a variant is a file like the original; a terminal takes its own encoding.
    click.echo(text if sys.stdout.isatty() or subwords else text.encode(encoding), nl=False)
