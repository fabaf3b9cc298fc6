"""From a path to the table in it."""

from pathlib import Path

from jaxcode.errors import InputError
from jaxcode.synthesis.tables.delimited import Delimited
from jaxcode.synthesis.tables.filling import Survey
from jaxcode.synthesis.tables.layout import File, find_column

WORKBOOKS = (".xlsx", ".xlsm")


def is_workbook(path: Path, name: str) -> bool:
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{name}: an old or password-protected workbook; save it as a plain .xlsx")
    return start == b"PK\x03\x04"


def open_table(
    path: Path, name: str, sheet: str | None, column: str | None, has_header: bool, as_csv: bool
) -> tuple[File, Survey]:
    """Of a workbook's sheets, the one that has the column, or else a column to fill."""
    if not is_workbook(path, name):
        table = Delimited(path, name, column, has_header)
        return table, Survey(table)
    from jaxcode.synthesis.tables import workbook

    found = [(each, Survey(each)) for each in workbook.sheets(path, name, sheet, column, has_header)]
    named = [pair for pair in found if column and find_column(pair[0], column) is not None] or found
    chosen = [pair for pair in named if pair[1].partly_filled()] or named[:1]
    if len(chosen) > 1:
        titles = ", ".join(repr(each.title) for each, _ in chosen)
        raise InputError(f"{name}: several sheets have a partly filled column ({titles}); name one with --sheet")
    chosen[0][0].as_csv = as_csv
    return chosen[0]
