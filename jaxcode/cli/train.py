from pathlib import Path

import click

from jaxcode.errors import InputError


def _split(words: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """The name of the config, and the changes to it."""
    names, changes, rest = [], {}, iter(words)
    for word in rest:
        if word.startswith("--config."):
            key, equals, value = word.removeprefix("--config.").partition("=")
            if not equals and (value := next(rest, "--")).startswith("--"):
                raise InputError(f"{word} needs a value, as in {word}=VALUE")
            changes[key] = value
        elif word.startswith("-"):
            raise InputError(f"no such option: {word}; a key of the config is set with --config.KEY=VALUE")
        else:
            names.append(word)
    if len(names) != 1:
        raise InputError("expected one CONFIG, such as quickstart or contrastive/tiny")
    return names[0], changes


@click.command("train", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="CONFIG [--config.KEY=VALUE ...]", type=click.UNPROCESSED)
@click.option("--workdir", type=click.Path(file_okay=False, path_type=Path), help="By default, runs/CONFIG.")
@click.option("--point", type=int, help="Run only this point of the sweep, counting from 0.")
def command(words: tuple[str, ...], workdir: Path | None, point: int | None) -> None:
    """Build missing data, train or resume, export, evaluate and report.

    CONFIG is a Python file, or a name such as quickstart, contrastive/tiny or contrastive/paper.
    """
    name, changes = _split(words)
    from jaxcode import workflow

    default = Path("runs") / (Path(name).stem if Path(name).is_file() else name.replace("/", "-"))
    click.echo(f"Report: {workflow.train(name, workdir or default, changes, point)}")
