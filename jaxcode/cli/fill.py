import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import click

from jaxcode.cli import options, starting
from jaxcode.errors import InputError


@click.command("fill")
@click.argument("table", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--column", metavar="NAME", help="The column to fill; needed only if several are partly filled.")
@click.option("-o", "--output", type=options.FILE, help="Write the table here, which may be TABLE itself.")
@click.option("--guess", is_flag=True, help="Also fill the cells that are in doubt.")
@click.option("--save", type=options.FILE, help="Keep the program in this file.")
@click.option("--program", type=options.FILE, help="Use a kept program instead of learning one.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook; needed only if several could be meant.")
@click.option("--no-header", is_flag=True, help="The first row is data.")
@options.model
def command(
    table: Path,
    column: str | None,
    output: Path | None,
    guess: bool,
    save: Path | None,
    program: Path | None,
    sheet: str | None,
    no_header: bool,
    model: str | None,
) -> None:
    """Fill the empty cells of a column from the few that are typed.

    TABLE is CSV, TSV or xlsx; - is standard input. Cells in doubt are left empty.
    """
    from jaxcode import files
    from jaxcode.synthesis import learning
    from jaxcode.synthesis.learned import Learned
    from jaxcode.synthesis.tables import filling, opening

    starting.quickly(small=True)
    name, saved = "standard input" if str(table) == "-" else str(table), program and Learned.load(program)
    if save and save.resolve() in (table.resolve(), output and output.resolve()):
        raise InputError(f"{save}: --save would overwrite the table")
    with contextlib.ExitStack() as stack:
        if not table.is_file() or str(table) == "-":  # a pipe can be read only once
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "table"
            with click.open_file(table, "rb") as source, copy.open("wb") as sink:
                shutil.copyfileobj(source, sink)
            table = copy
        to_workbook = output is not None and output.suffix.lower() in opening.WORKBOOKS
        as_csv = output is None or output.suffix.lower() == ".csv"
        if not as_csv and to_workbook != opening.is_workbook(table, name):
            raise InputError(f"{output}: a workbook is written as .xlsx or .csv, and a text file as text")
        file, survey = opening.open_table(
            table, name, sheet, column or (saved and saved.target) or None, not no_header, as_csv
        )
        if saved:
            (learned, target, sources), notes = filling.place_saved(saved, file, column), list[str]()
        else:
            target = survey.column(column)
            learned, lines = filling.learn(survey, target, learning.network_of(model))
            notes = list(filling.typo_notes(learned, lines))
            sources = [place for place in range(len(file.header)) if place != target]
        notes += [f"Row {file.header_line} was taken as the header."] * (file.header_line > 1)
        filler = filling.Filling(survey, learned, target, sources, guess)
        if save:
            learned.save(save)
        with files.new_file(output) if output else contextlib.nullcontext(sys.stdout.buffer) as out:
            file.write(out, target, learned.target or "filled", filler)
            out.flush()
    words = "".join(f"\n  {line}" for line in str(learned).splitlines())
    subject = f"[{learned.target}]" if learned.target else "The column"
    click.echo("\n".join([f"{subject} is{words}", *notes, filler.report()]), err=True)
