import re
from pathlib import Path
from typing import Any

import click

from jaxcode.cli import options
from jaxcode.errors import InputError


@click.command("train", context_settings={"ignore_unknown_options": True})
@options.config
@click.option("--workdir", type=options.Stored(file_okay=False, path_type=Path), help="By default, runs/CONFIG.")
@click.option("--point", type=int, help="Run only this point of the sweep, counting from 0.")
@click.option("--worker", metavar="I/N", default="0/1", help="Run every Nth point of the sweep, from point I.")
@click.option("--list", "listing", is_flag=True, help="Only name the points, one a line.")
@options.peers
def command(
    words: tuple[str, ...], workdir: Path | None, point: int | None, worker: str, listing: bool, **peers: Any
) -> None:
    """Build missing data, train or resume, export, evaluate and report.

    CONFIG is a Python file, or a name such as quickstart, contrastive/tiny or contrastive/paper.
    """
    name, changes = options.split_config(words)
    if not (share := re.fullmatch(r"(\d+)/(\d+)", worker)) or int(share[1]) >= int(share[2]):
        raise InputError(f"--worker {worker}: expected a worker's number, from 0, and their count, as in 0/4")
    from jaxcode import storage
    from jaxcode.training import config as configs

    if listing:
        click.echo("\n".join(each.name or "0" for each in configs.points(name, changes)))
        return
    from jaxcode.training import cluster

    cluster.join(cluster.Peers(**peers))
    from jaxcode import workflow

    default = Path("runs") / (Path(name).stem if Path(name).is_file() else name.replace("/", "-"))
    report = workflow.train(name, workdir or default, changes, point, (int(share[1]), int(share[2])))
    click.echo(f"Report: {storage.name(report)}")
