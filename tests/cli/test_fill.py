import codecs
import csv
import datetime
import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference

from jaxcode.synthesis.tables import display

TABLE = "id,Name,Short\n007,Ada Lovelace,A. Lovelace\n7E2,Émile Zola,É. Zola\n3,Max Born,{}\n4,Zoë Müller,{}\n"
GAPS, WHOLE = TABLE.format("", ""), TABLE.format("M. Born", "Z. Müller")


@pytest.fixture
def fill(jaxcode, tmp_path):
    """Gives the bytes written, and what was said."""

    def run(data, *options, name="table.csv"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        code, _, said = jaxcode("fill", tmp_path / name, "-o", tmp_path / f"out-{name}", *options)
        assert code == 0, said
        return (tmp_path / f"out-{name}").read_bytes(), said

    return run


FORMS = {
    "plain": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 tabs": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows semicolons": lambda text: text.replace(",", ";").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "title": lambda text: f"Staff, as of May\n\n{text}".encode(),
    "padded title": lambda text: f"Staff,,\nExported,2024,\n,,\n{text}".encode(),
    "separator hint": lambda text: f"sep=;\n{text.replace(',', ';')}".encode(),
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n").encode(),
    "empty columns": lambda text: text.replace("\n", ",,\n").encode(),
    "all quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()).encode(),
    "odd quoting": lambda text: text.replace("3,", '"3,\n""x""",').encode(),
    "last cells left out": lambda text: text.replace(",\n", "\n").encode(),
    "no header": lambda text: text.partition("\n")[2].replace("3,", "1,Al Gore,A. Gore\n3,").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them_come_back_byte_for_byte(fill, form):
    assert fill(FORMS[form](GAPS))[0] == FORMS[form](WHOLE)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('a,;" \n\t', max_size=6), min_size=4, max_size=4), st.sampled_from(",;\t"))
def test_other_cells_may_hold_anything(fill, notes, delimiter):
    def table(outputs):
        rows = zip(notes, ["ab-1", "cd-2", "ef-3", "gh-4"], outputs, strict=True)
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("note", "code", "out"), *rows])
        return text.getvalue().encode()

    outputs = ['"ab", 1', '"cd", 2', '"ef", 3', '"gh", 4']
    assert fill(table([*outputs[:2], "", ""]), "--column", " OUT")[0] == table(outputs)


def test_pipes_and_a_small_file_need_no_jax():
    code = "import sys; from jaxcode.cli import main; main(['fill', '-']); assert 'jax' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], input=GAPS.encode(), capture_output=True, check=True)
    assert done.stdout == WHOLE.encode() and "the last" in done.stderr.decode() and "[Name]" in done.stderr.decode()


def test_in_place_keeps_the_mode(jaxcode, tmp_path):
    (path := tmp_path / "a.csv").write_text(GAPS)
    path.chmod(0o600)
    assert jaxcode("fill", path, "-o", path)[0] == 0
    assert path.read_text() == WHOLE and path.stat().st_mode & 0o777 == 0o600 and len(list(tmp_path.iterdir())) == 1


def test_doubtful_rows_stay_empty_unless_guessed(fill):
    table = GAPS + "5,John von Neumann,\n6,Ludwig van Beethoven,\n"
    data, said = fill(table)
    assert data.decode() == WHOLE + table[len(GAPS) :] and "row 6: " in said and "1 more like it" in said
    assert b"L. Beethoven" in fill(table, "--guess")[0]
    assert b"L. van Beethoven" in fill(table.replace("Neumann,", "Neumann,J. von Neumann"))[0]


def test_a_typo_is_named_and_kept(fill):
    data, said = fill(TABLE.format("M. Brn", ""))
    assert data.decode() == TABLE.format("M. Brn", "Z. Müller") and 'Row 4 may have a typo: it has "M. Brn"' in said


def test_a_column_by_its_number(fill):
    assert fill(GAPS, "--column", "3")[0].decode() == WHOLE


def test_a_column_of_categories_explains_nothing_by_chance(jaxcode, tmp_path):
    (tmp_path / "a.csv").write_text(
        "name,team,out\nAda Byron,red,Byron (1815)\nMax Born,blue,Born [Breslau]\nAl Gore,red,\n"
    )
    assert "Al Gore,red,Byron" not in jaxcode("fill", tmp_path / "a.csv")[1]


def test_a_series(fill):
    assert fill("item,code\nnut,INV-009\npin,INV-010\n\nbolt,\nnut,\n")[0].endswith(b"bolt,INV-011\nnut,INV-012\n")


def test_a_cell_never_becomes_a_formula(fill):
    rows = ["=cmd|x!A0", "@SUM(A1)", "+1+1", "-2+3", "-5"]
    data, said = fill("a,b\nx:one,one\nx:2 b,2 b\n" + "".join(f"x:{row},\n" for row in rows), "--guess")
    assert [line.split(",")[1] for line in data.decode().splitlines()[3:]] == [
        "",
        "",
        "",
        "",
        "-5",
    ] and "formula" in said
    assert fill("a,b\n1,=A1\n2,=A2\n3,\n")[0].endswith(b"3,=A3\n")


def test_a_saved_program_fills_next_months_file(fill, refused, tmp_path):
    kept = tmp_path / "short.json"
    fill(GAPS, "--save", kept)
    assert (
        fill("short;NAME\n;Al Gore\nmine;Bo Li\n", "--program", kept)[0] == b"short;NAME\nA. Gore;Al Gore\nmine;Bo Li\n"
    )
    assert fill("Name,age\nAl Gore,7\n12,8\n", "--program", kept)[0] == b"Name,age,Short\nAl Gore,7,A. Gore\n12,8,\n"
    assert fill("Name\nAl Gore\n", "--program", kept)[0] == b"Name,Short\nAl Gore,A. Gore\n"
    (tmp_path / "other.csv").write_text("who,Short\nAl Gore,\n")
    assert "no column 'Name'" in refused("fill", tmp_path / "other.csv", "--program", kept)
    kept.write_text('{"format": 1, "rivals": []}')
    assert "not a program saved" in refused("fill", tmp_path / "table.csv", "--program", kept)


@pytest.mark.parametrize(
    ("table", "options", "code", "message"),
    [
        ("a,b\nx,\ny,\n", [], 2, "'b' has no examples"),
        ("a,b\nx y,x\nx y,y\nz w,\n", [], 1, "contradict each other: rows 2 and 3"),
        ("a,b\napple,7 zebras\npear,quartz!\nfig,\n", [], 1, "no program fits"),
        (GAPS, ["--column", "Shrt"], 2, "did you mean 'Short'"),
        (GAPS + "5,Al Gore,,extra\n", [], 2, "table.csv:6: has 4 cells"),
        (GAPS + "5,Al Gore\n", [], 2, "table.csv:6: has 2 cells"),
        (GAPS + '5,"Al Gore,\n6,Bo Li,\n', [], 2, "table.csv:6: a quote"),
        (GAPS + ",Al Gore,\n", [], 2, "several columns are partly filled ('id', 'Short')"),
        (WHOLE, [], 2, "no column has empty cells"),
        (GAPS, ["--model", "code"], 2, "writes no string programs"),
        ("", [], 2, "is empty"),
        ("just words\nand more\n", [], 2, "add one"),
        ("PK\x03\x04 cut short", [], 2, "not a readable workbook"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_is_written(jaxcode, tmp_path, table, options, code, message):
    (tmp_path / "table.csv").write_text(table)
    result = jaxcode("fill", tmp_path / "table.csv", "-o", tmp_path / "out.csv", *options)
    assert result[:2] == (code, "") and message in result[2] and result[2].count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def workbook(rows, forms):
    book = openpyxl.Workbook()
    book.active.append(["notes only"])
    sheet = book.create_sheet("Data")
    for row in [["A title"], [], *rows]:
        sheet.append(row)
    for cell in (cell for row in sheet.iter_rows(min_row=4) for cell in row if cell.value is not None):
        cell.number_format = forms[cell.column - 1]
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 3, 1, 5))
    sheet.add_chart(chart, "H2")
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("rows", "forms", "expected"),
    [
        ([["on 5.3.2021", datetime.date(2021, 3, 5)], ["on 17.11.1999", datetime.date(1999, 11, 17)], ["on 2.1.2000"]], ["General", "d mmm yyyy"], datetime.datetime(2000, 1, 2)),
        ([[datetime.date(2021, 3, 5), "05|Mar"], [datetime.date(1999, 11, 17), "17|Nov"], [datetime.date(2000, 1, 2)]], ["dd-mmm-yy", "General"], "02|Jan"),
        ([["EUR 1234.5", 1234.5], ["EUR 7", 7], ["EUR -2000.25"]], ["General", '#,##0.00 "€"'], -2000.25),
        ([["up 12", 0.12], ["up 7", 0.07], ["up 55"]], ["General", "0%"], 0.55),
        ([[42, "Z-00042"], [1234, "Z-01234"], [7]], ["00000", "General"], "Z-00007"),
        ([["x 0042", "0042"], ["x 7E2", "7E2"], ["x 3E5"]], ["General", "@"], "3E5"),
        ([["x:a+b", "a+b"], ["x:c-1", "c-1"], ["x:=1+1"]], ["General", "General"], "=1+1"),
    ],
)  # fmt: skip
def test_workbooks_keep_types_formats_and_all_else(fill, rows, forms, expected):
    before = workbook([["in", "out", "sum"], *([*[*row, None][:2], "=1+1"] for row in rows)], [*forms, "General"])
    after, _ = fill(before, "--guess", name="book.xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(after))["Data"]
    cell = sheet.cell(3 + len(rows), 2)
    assert (cell.value, cell.number_format) == (expected, forms[1]) and cell.data_type != "f"
    assert sheet.cell(3 + len(rows), 3).value == "=1+1"
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (before, after))
    assert old.namelist() == new.namelist() and "xl/charts/chart1.xml" in new.namelist()
    assert {name for name in old.namelist() if old.read(name) != new.read(name)} <= {
        "xl/worksheets/sheet2.xml",
        "xl/workbook.xml",
    }


def test_a_workbook_is_printed_as_csv(jaxcode, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook([["in", " out"], [0.5, "<50%>"], [0.25, "<25%>"], [0.1]], ["0%", "@"]))
    assert jaxcode("fill", tmp_path / "a.xlsx")[1].endswith("in, out\n50%,<50%>\n25%,<25%>\n10%,<10%>\n")


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-1234.565, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.57)"),
        (-5, "[$€-407] 0.0#", "-€ 5.0"),
        (0, '#,##0;-#,##0;"-"', "-"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (5551234567, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(555) 123-4567"),
        (1234567, '0.0,,"M"', "1.2M"),
        (12345, "0.00E+00", "1.23E+04"),
        (
            datetime.datetime(2021, 3, 5, 14, 7, 9),
            "dddd, mmmm d, yyyy h:mm:ss AM/PM",
            "Friday, March 5, 2021 2:07:09 PM",
        ),
        (datetime.datetime(2021, 3, 5), "mm-dd-yy", "3/5/2021"),
        (datetime.time(9, 5), "hh:mm", "09:05"),
        (datetime.timedelta(hours=30), "[h]:mm:ss", "30:00:00"),
        (True, "General", "TRUE"),
    ],
)
def test_values_are_read_as_displayed(value, form, text):
    assert display.shown(value, form) == text
