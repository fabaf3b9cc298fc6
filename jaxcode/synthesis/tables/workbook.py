"""Excel workbooks. One sheet's cells are edited in its XML: to load and save it whole would lose charts and more."""

import csv
import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import openpyxl
from lxml import etree
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.utils.datetime import to_excel

from jaxcode.errors import InputError, unknown
from jaxcode.synthesis.tables import display
from jaxcode.synthesis.tables.formulas import FORMULA, is_formula
from jaxcode.synthesis.tables.layout import LOOKED_AT, Filler, Line, find_header, is_blank

LARGEST = 1 << 29  # bytes of XML
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_BOOK = "xl/workbook.xml"
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, ValueError, TypeError, SyntaxError, OSError)


class _Cell(NamedTuple):
    value: Any
    form: str
    style: int


def _parsed(data: bytes) -> Any:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _serialised(root: Any) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _numbered(elements: Any, number_of: Callable[[str], int]) -> Iterator[tuple[int, Any]]:
    """A row or a cell without a reference follows the one before."""
    number = 0
    for element in elements:
        number = number_of(element.get("r")) if element.get("r") else number + 1
        yield number, element


def _cells(row: Any) -> dict[int, Any]:
    return dict(_numbered(row.iterfind(f"{_MAIN}c"), lambda reference: coordinate_to_tuple(reference)[1]))


class Sheet:
    def __init__(self, path: Path, name: str, sheet: Any, column: str | None, has_header: bool) -> None:
        self.path, self.name, self.title = path, name, sheet.title
        self._part, self._epoch, self.as_csv = sheet._worksheet_path, sheet.parent.epoch, False
        sheet.reset_dimensions()  # the stated ones are often wrong
        self._rows = [
            [None if x.value is None else _Cell(x.value, x.number_format, x._style_id) for x in row]
            for row in sheet.rows
        ]
        width = max((place for row in self._rows for place, cell in enumerate(row, 1) if cell), default=0)
        self._texts = [
            [display.shown(cell.value, cell.form) if cell else "" for cell in row[:width]] + [""] * (width - len(row))
            for row in self._rows
        ]
        found = find_header(self._texts[:LOOKED_AT], column)
        self.is_table, self._likes = found is not None, list[_Cell]()
        self.header_line = found[1] + 1 if found and has_header else 0
        self.header = self._texts[self.header_line - 1] if self.header_line else [""] * width

    def lines(self) -> Iterator[Line]:
        return ((n, cells) for n, cells in enumerate(self._texts, 1) if n > self.header_line and not is_blank(cells))

    def _typed(self, text: str) -> _Cell | None:
        """As the first example that can be: a number or a date if any is, and else a text."""
        for like in self._likes:
            value = text if isinstance(like.value, str) else display.value_of(text, like.value, like.form)
            if value is not None:
                return like._replace(value=value)
        return None if self._likes else _Cell(text, "General", 0)

    def refusals(self, column: int, examples: Sequence[Line]) -> Callable[[str], str]:
        cells = filter(None, (self._rows[number - 1][column] for number, _ in examples))
        likes = {(isinstance(cell.value, str), cell.form): cell for cell in reversed(list(cells))}
        self._likes = [likes[key] for key in sorted(likes)]
        usual = {texts[column].lstrip()[:1] for _, texts in examples}

        def refusal(text: str) -> str:
            if _UNWRITABLE.search(text) or len(text) > 32_767:
                return "a workbook can't hold it"
            if self.as_csv and is_formula(text, usual):
                return FORMULA
            return "" if self._typed(text) else "it doesn't suit the examples' number format"

        return refusal

    def _put(self, row: Any, number: int, column: int, cell: _Cell) -> None:
        cells = _cells(row)
        if (element := cells.get(column)) is None:
            element = etree.Element(f"{_MAIN}c", r=f"{get_column_letter(column)}{number}")
            row.insert(sum(place < column for place in cells), element)
            row.attrib.pop("spans", None)
        element[:] = []
        if cell.style and (not isinstance(cell.value, str) or element.get("s", "0") == "0"):
            element.set("s", str(cell.style))
        if isinstance(cell.value, str):
            element.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(element, f"{_MAIN}is"), f"{_MAIN}t")
            text.text = cell.value
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            return
        is_moment = isinstance(cell.value, datetime.date | datetime.time | datetime.timedelta)
        element.set("t", "b" if isinstance(cell.value, bool) else "n")
        value = to_excel(cell.value, self._epoch) if is_moment else cell.value
        etree.SubElement(element, f"{_MAIN}v").text = f"{value:.16g}"

    def _filled(self, data: bytes, column: int, title: str, fill: Filler) -> bytes:
        root, lines = _parsed(data), dict(self.lines())
        for number, row in _numbered(root.iterfind(f"{_MAIN}sheetData/{_MAIN}row"), int):
            if number == self.header_line and column == len(self.header):
                self._put(row, number, column + 1, _Cell(title, "General", 0))
                for stated in root.findall(f"{_MAIN}dimension"):
                    root.remove(stated)
            elif number in lines:
                own = _cells(row).get(column + 1)
                is_formula = own is not None and own.find(f"{_MAIN}f") is not None
                # A formula stays, even if it shows nothing; it is offered as a filled cell so that it is counted.
                cells = [*lines[number][:column], "=", *lines[number][column + 1 :]] if is_formula else lines[number]
                if (text := fill(number, cells)) and (cell := self._typed(text)):
                    self._put(row, number, column + 1, cell)
        return _serialised(root)

    def _write_csv(self, out: IO[bytes], column: int, title: str, fill: Filler) -> None:
        text, lines = io.StringIO(), dict(self.lines())
        writer = csv.writer(text, lineterminator="\n")
        for number, cells in enumerate(self._texts, 1):
            is_new_header = number == self.header_line and column == len(self.header)
            own = fill(number, cells) if number in lines else title if is_new_header else None
            writer.writerow([*cells[:column], own or "".join(cells[column : column + 1]), *cells[column + 1 :]])
        out.write(text.getvalue().encode())

    def write(self, out: IO[bytes], column: int, title: str, fill: Filler) -> None:
        if self.as_csv:
            return self._write_csv(out, column, title, fill)
        with zipfile.ZipFile(self.path) as old, zipfile.ZipFile(out, "w") as new:
            for member in old.infolist():
                data = old.read(member)
                if member.filename == self._part:
                    data = self._filled(data, column, title, fill)
                elif member.filename == _BOOK and (book := _parsed(data)).find(f"{_MAIN}calcPr") is not None:
                    book.find(f"{_MAIN}calcPr").set("fullCalcOnLoad", "1")  # formulas may use the new cells
                    data = _serialised(book)
                new.writestr(member, data)


def sheets(path: Path, name: str, wanted: str | None, column: str | None, has_header: bool) -> list[Sheet]:
    """Those that hold a table, or the one that is wanted."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist() if each.filename.endswith(".xml")) > LARGEST:
                raise InputError(f"{name}: holds more than {LARGEST >> 20} MiB of cells; save the sheet as CSV")
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # of what it would lose on saving
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            titles = [sheet.title for sheet in book.worksheets]
            if wanted and wanted.casefold() not in map(str.casefold, titles):
                raise InputError(f"{name}: {unknown('sheet', wanted, titles)}")
            chosen = (sheet for sheet in book.worksheets if not wanted or sheet.title.casefold() == wanted.casefold())
            found = [Sheet(path, name, sheet, column, has_header) for sheet in chosen]
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{name}: not a readable workbook ({error})") from None
    if not (tables := [sheet for sheet in found if sheet.is_table]):
        raise InputError(f"{name}: found no header with two or more columns; add one for the column to fill")
    return tables
