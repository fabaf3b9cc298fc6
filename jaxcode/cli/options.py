"""Arguments that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from jaxcode.errors import InputError

FILE = click.Path(dir_okay=False, path_type=Path)
paths = click.argument(
    "paths", nargs=-1, required=True, metavar="PATH ...", type=click.Path(exists=True, path_type=Path)
)
model = click.option("--model", metavar="DIR", help="An export to use instead of the shipped network.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
language = click.option(
    "--language", type=click.Choice(["javascript", "typescript", "python"]), help="Of code that is given as text."
)
EDIT_LANGUAGE = click.Choice(["csharp", "javascript", "python", "typescript", "text"])
edit_languages = click.option(
    "--language", "names", multiple=True, type=EDIT_LANGUAGE, help="By default, all but text."
)


class Stored(click.Path):
    """A folder that may be in a bucket. One that must exist is fetched."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).startswith("gs://"):
            from jaxcode import storage

            return storage.fetched(value) if self.exists else storage.local(value)
        return super().convert(value, param, ctx)


def peers[F: Callable[..., Any]](command: F) -> F:
    """The fields of `cluster.Peers`."""
    for option in (
        click.option("--distributed", is_flag=True, help="Find the other processes of a TPU pod or a Slurm job."),
        click.option("--process", type=int, envvar="JAXCODE_PROCESS", help="This one's number, from 0."),
        click.option("--processes", type=int, envvar="JAXCODE_PROCESSES", help="How many there are."),
        click.option("--coordinator", metavar="HOST:PORT", envvar="JAXCODE_COORDINATOR", help="Of process 0."),
    ):
        command = option(command)
    return command


config = click.argument("words", nargs=-1, metavar="CONFIG [--config.KEY=VALUE ...]", type=click.UNPROCESSED)


def split_config(words: tuple[str, ...]) -> tuple[str, dict[str, str]]:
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
