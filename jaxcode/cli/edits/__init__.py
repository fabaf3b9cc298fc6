import click

from jaxcode.cli.edits import apply, cluster, mine, suggest


@click.group("edits")
def command() -> None:
    """Repeat an edit, or find the habits in a history."""


for module in (apply, cluster, mine, suggest):
    command.add_command(module.command)
