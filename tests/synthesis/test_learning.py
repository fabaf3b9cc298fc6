"""Each case is a table as text: the rows above the blank line are shown, and those below must come out right."""

import dataclasses
import itertools
import os
import random
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxcode import synthesis
from jaxcode.errors import InputError
from jaxcode.synthesis import learned, learning
from jaxcode.synthesis.data import records
from jaxcode.synthesis.data.sampler import Settings

CASES = {
    "initial": "Ada Lovelace > Lovelace, A. // Alan Turing > Turing, A. ; Émile Żola > Żola, É.",
    "decomposed accents": "Ada Lovelace > A.L. ; Max Born > M.B. // E\u0301mile Z\u0307ola > E\u0301.Z\u0307.",
    "columns": "Ada¦Byron > abyron@x.org ; Al¦Turing > aturing@x.org // Grace¦Hopper > ghopper@x.org",
    "accents": "José Núñez > jose.nunez ; Zoë Müller > zoe.muller // Łukasz Dvořák > lukasz.dvorak ; Al Gore > al.gore",
    "apostrophe": "ada lovelace > Ada Lovelace ; ALAN TURING > Alan Turing // sean o'casey > Sean O'Casey",
    "longer name": "Ann Lee, Rome > Lee ; Bob Kay, Oslo > Kay // Cy Featherstonehaugh-Smith, New York > Featherstonehaugh-Smith",
    "two-word city": "1 Elm St, Rome, IT > Rome ; 22 Oak Rd, Oslo, NO > Oslo // 3 Long Hill Ave, New York, US > New York",
    "initials": "World Health Organization > WHO ; European Union > EU // North Atlantic Treaty Organization > NATO",
    "reorder": "a.b.c > c.b.a ; www.example.co.uk > uk.co.example.www // x.y > y.x",
    "list": "a@x.com, b@y.org > x.com|y.org ; c@z.net, d@w.io, e@v.de > z.net|w.io|v.de // f@u.fr > u.fr",
    "camel": "firstName > first_name ; totalOrderCount > total_order_count // userId > user_id",
    "replace": "12 Main Street > 12 Main St ; 4 Street Lane North > 4 St Lane North // 9 High Street East > 9 High St East",
    "trim": "  a  b > a b ; c   d e  > c d e //  f  g   h > f g h",
    "pad": "42 > 00042 ; 1234 > 01234 // 7 > 00007",
    "phone": "(555) 123-4567 > 555-123-4567 ; 555.987.6543 > 555-987-6543 ; 5551112222 > 555-111-2222 // 444 000 1111 > 444-000-1111",
    "minus": "$1,234.50 > 1234.50 ; $7.25 > 7.25 // -$12.00 > -12.00 ; $-3.10 > -3.10",
    "minus unshown": "$34.50 > 34.50 ; $7.25 > 7.25 // -$12.00 > -12.00",
    "currency": "1234.5 > $1,234.50 ; 7 > $7.00 // -1000000 > -$1,000,000.00",
    "thousands points": "1.234,56 > 1234.56 ; 12,5 > 12.50 // 1.000 > 1000.00",
    "codes": "ID 0042 > 0042 ; ID 7E2 > 7E2 // ID 3E5 > 3E5 ; ID 007 > 007",
    "percent": "0.125 > 12.5% ; 0.07 > 7% // 0.575 > 57.5% ; 1.1 > 110%",
    "rounding": "2.675 > 2.68 ; 1.001 > 1.00 ; 3.14159 > 3.14 // 1.005 > 1.01",
    "ranges": "23 > 20-29 ; 47 > 40-49 ; 8 > 0-9 // 30 > 30-39",
    "units": "10 mi > 16.09 km ; 3.5 mi > 5.63 km // 26.2 mi > 42.16 km",
    "temperature": "212 > 100 ; 50 > 10 ; 98.6 > 37 // -40 > -40",
    "product": "3¦2.5 > 7.5 ; 4¦1.25 > 5 ; 7¦3 > 21 // 6¦0.5 > 3",
    "dates": "25/12/2020 > Dec 25, 2020 ; 3 March 1999 > Mar 3, 1999 // 01/02/2003 > Feb 1, 2003 ; 2024-02-29 > Feb 29, 2024",
    "order from rows": "01/02/2020 > 2020-01-02 Thursday // 12/25/2020 > 2020-12-25 Friday",
    "date columns": "x¦5¦3¦2021 > Friday 5 March ; y¦17¦11¦1999 > Wednesday 17 November // z¦1¦1¦2000 > Saturday 1 January",
    "date beside a name": "Lee¦14.03.2019 > 2019-03 ; Kay¦02.11.2021 > 2021-11 // May¦25.12.2020 > 2020-12",
    "padded date columns": "2021¦3¦5 > 2021-03-05 ; 1999¦11¦17 > 1999-11-17 // 2000¦1¦31 > 2000-01-31",
    "german": "2021-03-05 > 5. März 2021 ; 1999-12-17 > 17. Dezember 1999 // 2000-05-01 > 1. Mai 2000",
    "clock": "18:05 > 6:05 PM ; 09:30 > 9:30 AM // 00:15 > 12:15 AM",
    "slots": "10:47 > 10:30-11:00 ; 14:05 > 14:00-14:30 ; 08:31 > 08:30-09:00 // 23:59 > 23:30-00:00",
    "days later": "2021-03-05 > 2021-04-04 ; 1999-12-17 > 2000-01-16 // 2024-02-01 > 2024-03-02",
    "formats": "Lovelace, Ada > Ada ; Alan Turing > Alan ; Hopper, Grace > Grace ; Kurt Gödel > Kurt // Noether, Emmy > Emmy ; Max Born > Max",
    "rare format": "Ada Lovelace > Lovelace ; Alan Turing > Turing ; Max Born > Born ; Hopper, Grace > Hopper // Noether, Emmy > Noether ; Al Gore > Gore",
    "default": "a@x.com > x.com ; none > n/a ; b@y.org > y.org // unknown > n/a ; c@z.net > z.net",
    "lookup": "1¦M > Male ; 2¦F > Female ; 3¦M > Male // 4¦F > Female ; 5¦m > Male",
    "states": "Austin, TX > Texas ; Reno, NV > Nevada // Albany, NY > New York",
    "feet and inches": "5 ft 11 in > 180.3 cm ; 6 ft 2 in > 188.0 cm // 5 ft 0 in > 152.4 cm",
    "decimal hours": "1:30 > 1.5 ; 2:15 > 2.25 ; 0:45 > 0.75 // 10:06 > 10.1",
    "fractions": "1/2 > 0.5 ; 2 3/4 > 2.75 // 5/4 > 1.25",
    "suffixes": "1.5K > 1500 ; $2M > 2000000 // 7k > 7000 ; 2.5E-2 > 0.025 ; -$1.2B > -1200000000",
    "days between": "2020-01-15¦2020-02-14 > 30 ; 2021-03-01¦2021-03-08 > 7 // 2022-12-31¦2023-01-02 > 2",
    "count in a column": "a b c d¦2 > b ; e f g¦3 > g ; h i¦1 > h // j k l m¦4 > m",
    "colours": "255,128,0 > #FF8000 ; 10,11,12 > #0A0B0C // 1,2,255 > #0102FF",
    "hexadecimal": "255 > FF ; 4096 > 1000 // 171 > AB",
    "typo in an output": "Ada Lovelace > Lovelace, A. ; Alan Turing > Turng, A. ; Max Born > Born, M. // Al Gore > Gore, A.",
    "typo in an input": "12-Jan-2020 > 2020/1 ; 3-Fb-2021 > 2021/2 ; 9-Dec-1999 > 1999/12 ; 30-May-2005 > 2005/5 // 1-Feb-2000 > 2000/2",
    "two typos": "a1@mit.edu > MIT ; bo@ucl.uk > UCL. ; cy@eth.ch > ETH ; di@kth.se > KtH // ed@nyu.edu > NYU",
}


def sides(text):
    rows = ([row.split(" > ") for row in side.split(" ; ")] for side in text.split(" // "))
    return [[(tuple(cells.split("¦")), output) for cells, output in side] for side in rows]


@pytest.mark.parametrize("with_rows", [True, False], ids=["with rows", "without"])
@pytest.mark.parametrize("name", CASES)
def test_kinds_of_task(name, with_rows):
    shown, hidden = sides(CASES[name])
    program = synthesis.learn(shown, [row for row, _ in hidden if with_rows])
    assert [(row, program(row)) for row, _ in hidden] == hidden, repr(program)
    assert len(program.typos) == {"typo": 1, "two ": 2}.get(name[:4], 0)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Ada Lovelace > Lovelace ; Alan Turing > Turing // John von Neumann > Neumann", learned.DISAGREE),
        ("Ada Lovelace > A.L. ; Alan Turing > A.T. // Carl Friedrich Gauss > ?", learned.DISAGREE),
        ("01/01/2020 > 1 Jan 2020 ; 05/05/2021 > 5 May 2021 // 03/04/2020 > ?", learned.DISAGREE),
        ("Ada Lovelace > ADA LOVELACE ; Alan Turing > ALAN TURING // Agent K9 > ?", learned.UNLIKE),
        ("order 12 > 12 ; item 345 > 345 // no digits > ?", learned.INAPPLICABLE),
        ("Ada Lovelace > Lovelace, A. ; Alan Turing > Turing, A. // Grace Hopper > Hopper, G.", ""),
        ("1234.5 > due $1,234.50 ; 7 > due $7.00 // -15.25 > due -$15.25", ""),
        ("Ada Lovelace > Lovelace, A. ; Max Born > Born, M. // Plato > ?", learned.UNLIKE),
        ("123456789 > 123 ; 987654321 > 987 // 12345678 > ?", None),
        ("x > 1 // y > ?", learned.FAR_FETCHED),
        ("2020-02-10 > 2020-02-29 ; 2021-11-03 > 2021-11-30 // 2023-01-05 > ?", None),
        ("25/12/2020 > Dec 2020 ; 13/01/2021 > Jan 2021 // 12/25/2020 > ?", learned.INAPPLICABLE),
        ("Ada Lovelace > Lovelace ; Alan Turing > Turing // Sean O'Casey-Smith > O'Casey-Smith", ""),
    ],
)
def test_doubt_is_exposed_and_survives_saving(text, doubt, tmp_path):
    shown, ((row, output),) = sides(text)
    program = synthesis.learn(shown, [row])
    answer = program.answer(row)
    assert (answer.doubt != "" if doubt is None else answer.doubt == doubt) and output in ("?", answer.text)
    program.save(tmp_path / "kept.json")
    assert synthesis.load(tmp_path / "kept.json").answer(row) == answer
    assert "Lovelace" not in (tmp_path / "kept.json").read_text()


def test_a_long_table_gets_the_answers_of_single_rows():
    rng = random.Random(0)
    names = [
        " ".join(rng.choices(["Ada", "Lee", "O'Hara", "van", "Émile"], k=rng.choice([2] * 30 + [1, 3])))
        for _ in range(1000)
    ]
    program = synthesis.learn([("Alan Turing", "A. Turing"), ("Max Born", "M. Born")], names)
    assert list(map(program.answer, names)) == [dataclasses.replace(program).answer(name) for name in names]


@pytest.mark.parametrize(
    "examples",
    [
        [("a b", "a"), ("a b", "b")],
        [("apple", "7 zebras"), ("pear", "quartz!"), ("fig", "0x")],
        [("a", "x"), ("b", "y")],
    ],
)
def test_nothing_fits(examples):
    assert synthesis.learn(examples) is None


@pytest.mark.parametrize("examples", [[], ["ab"], [(("a",), "b"), (("a", "b"), "c")], [((), "a")]])
def test_bad_examples_are_refused(examples):
    with pytest.raises(InputError):
        synthesis.learn(examples)


def test_long_cells():
    rows = [f"{'lorem ipsum, ' * count}ref #{count} end" for count in (2000, 1500, 3)]
    assert synthesis.learn([(rows[0], "2000"), (rows[1], "1500")])(rows[2]) == "3"
    assert synthesis.learn([(row, row.upper()) for row in rows[:2]])(rows[2]) == rows[2].upper()


TEXT = st.text(max_size=12) | st.text("0123456789 /:-.,$a", max_size=12)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.tuples(TEXT, TEXT), TEXT), min_size=1, max_size=3), st.tuples(TEXT, TEXT))
def test_what_is_learned_fits_all_but_the_typos_that_it_names(examples, row):
    if program := learning.learn(examples, [row], None):
        missed = [place for place, (cells, output) in enumerate(examples) if program.program(cells) != output]
        assert missed == [typo.example for typo in program.typos] and 2 * len(
            set(map(examples.__getitem__, missed))
        ) <= len(examples)
        assert program.answer(row).doubt or program(row) is not None


def test_the_search_fits_most_synthetic_tasks():
    samples = list(itertools.islice(records.draw(("test", 7, 30), Settings(max_tokens=12)), 30))
    programs = [learning.learn(sample.shown, [], None) for sample in samples]
    assert sum(program is not None and not program.typos for program in programs) >= 27


def test_results_are_the_same_on_every_run():
    code = f"from jaxcode.synthesis import learning; print([learning.learn(x, [], None).rivals for x in {[sides(CASES[n])[0] for n in ('formats', 'phone', 'two typos')]}])"
    runs = (
        subprocess.run(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True
        )
        for seed in "12"
    )
    assert len({run.stdout for run in runs}) == 1


def test_a_text_that_does_not_suit_a_frames_column_is_not_counted_as_filled():
    frame = pd.DataFrame({"code": ["A-12", "B-7", "C-450", "D-x"], "number": [12, 7, None, None]})
    filled = synthesis.fill(frame, "number", guess=True)
    assert filled["number"].isna().tolist() == [False, False, False, True]
    assert "illed 1 " in filled.attrs["jaxcode"]


def test_data_frames():
    frame = pd.DataFrame({"code": ["A-12", "B-7", "C-450", None], "number": [12, 7, None, None]}, index=[9, 9, 3, 1])
    filled = synthesis.fill(frame, "number")
    assert (
        filled["number"].tolist()[:3] == [12, 7, 450]
        and filled["number"].isna().sum() == 1 == frame["code"].isna().sum()
    )
    assert frame["number"].isna().sum() == 2 and filled.index.equals(frame.index)
    program = synthesis.learn(zip(frame["code"][:2], ["a", "b"], strict=True), frame[["code"]])
    assert frame["code"].map(program).tolist()[:3] == ["a", "b", "c"]
