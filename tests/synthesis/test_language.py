import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcode.errors import InputError
from jaxcode.synthesis.language import LANGUAGES, Program, describe, parse
from jaxcode.synthesis.language.operation import OPERATIONS
from jaxcode.synthesis.language.sources import NumberedRow
from jaxcode.synthesis.language.tokens import END, Draft, Vocabulary

VOCABULARIES = {name: Vocabulary(language) for name, language in LANGUAGES.items()}
OTHERS = ["", "é'\"\\", "12", "-0.5", "5/9", "de", 7, -40, 100_000, (1, 2), (("a", "b"),)]
TEXTS = (
    st.text()
    | st.text("0123456789 /:-.,$()apmMar?")
    | st.sampled_from(
        [
            "9" * 5000,
            "31/12/9999 23:59",
            "0001-01-01",
            "9999 12 31 86399",
            "1 1 1 0",
            "0 0 0 0",
            "٣²",
            "\ud800",
            "24:00",
            "0000 1",
        ]
    )
)


def operations(kind):
    return st.builds(kind, *(st.sampled_from([*d.values, *filter(d.holds, OTHERS)]) for d in kind.flat_domains()))


def pieces():
    sources, rest = ([k for k in OPERATIONS.values() if (k.role == "source") == first] for first in (True, False))
    steps = st.lists(st.sampled_from(rest).flatmap(operations), max_size=3)
    return (
        st.tuples(st.lists(st.sampled_from(sources).flatmap(operations), max_size=1), steps)
        .map(lambda x: (*x[0], *x[1]))
        .filter(bool)
    )


PROGRAMS = st.lists(st.lists(pieces(), max_size=3), min_size=1, max_size=2).map(lambda branches: Program.of(*branches))


@pytest.mark.parametrize(
    ("program", "examples"),
    [
        # The paper's figures.
        ("SubStr(1, 3).ToCase('lower')", {"January": "jan", "Ma": None}),
        ("GetToken(Alphanum, 3) + GetFrom(':') + GetFirst(Char, 4)", {"Ud 9:25,JV3 Obb": "2525,JV3 ObbUd92", "zLny xmHg 8:43 A44q": "843 A44qzLny"}),
        ("GetSpan(AllCaps, 1, 'start', AllCaps, 5, 'start').GetToken(AllCaps, -2)", {"YDXJZ @ZYUD Wc-YKT GTIL BNX": "W"}),
        ("GetSpan(PropCase, 1, 'start', PropCase, 4, 'end').Replace(' ', ',') + '.' + GetToken(PropCase, -1)", {"Earth Fire Wind Water Pluto Sun": "Earth,Fire,Wind,Water.Sun"}),
        ("GetToken(Word, -1) + ', ' + GetToken(Word, 1).ToCase('proper')", {"DOUG Q. Macklin": "Macklin, Doug", "Frank Lee (123)": "Lee, Frank"}),
        # What the paper leaves open.
        ("GetFrom('-')", {"a-b-c": "c", "abc": None}),
        ("GetUpto('-')", {"a-b-c": "a-"}),
        ("GetAll(Number)", {"1 a 23": "123", "a": None}),
        ("SubStr(-3, -1) + SubStr(2, -2).Trim()", {"a b c": "b cb"}),
        # The wider language.
        ("GetToken(PropCase, -1).ToCase('upper').StripAccents()", {"émile Żółw": "ZOLW", "x Ze\u0301ro": "ZERO"}),
        ("ToCase('proper')", {"o'brien's 2nd CAFÉ-bar, don't": "O'Brien's 2nd Café-Bar, Don't"}),
        ("Each(Name, Left(1), '.') + '.'", {"John Ronald Reuel": "J.R.R.", "": None}),
        ("ReadNumber('1,234.5', 1)", {"-$1,234.50": "-1234.50", "$-5": "-5", "(7.10)": "-7.10", "A-12": "12", "1,5": None, ".5": "0.5", "3-": "-3"}),
        ("ReadNumber('1.234,5', 1)", {"1.234": "1234", "−1 234,5 €": "-1234.5", "1.5": None}),
        ("ReadNumber('1,234.5', 1).Decimals(2).Style('1.234,5').Currency('€')", {"-1234.565": "-€1.234,57", "-0.001": "€0,00"}),
        ("ReadNumber('1,234.5', 1).Scale('0.1').Add('0.2')", {"1": "0.3"}),
        ("ReadNumber('1,234.5', 1).Round('5', 'down').Digits(3)", {"-1": "-005", "14.9": "010"}),
        ("ReadDate('dmy').DatePart('dddd', 'en')", {"2/1/2027": "Saturday", "Jan 2nd, 2027": "Saturday", "2027-01-02T10:00": "Saturday", "2. Januar 2027": "Saturday", "12/25/2020": None, "30 Feb 2020": None}),
        ("ReadDate('mdy').DatePart('MMMM', 'fr')", {"8/1/99": "août", "Tue Mar 05 14:22:01 UTC 2019": "mars"}),
        ("ReadDate('mdy').RoundTime(30, 'nearest', 0).DatePart('HH', 'en')", {"11:50 pm": "00", "12:10 AM": "00", "25:00": None}),
        ("Convert('number to Roman numerals') + Convert('number to words')", {"1994": "MCMXCIVone thousand nine hundred ninety-four"}),
        ("IfHas('@', 1) + Split('@', -1) or 'none'", {"a@b": "b", "ab": "none"}),
    ],
)  # fmt: skip
def test_meanings(program, examples):
    assert {text: parse(program)((text,)) for text in examples} == examples


@given(PROGRAMS)
def test_programs_survive_text_and_pickling(program):
    assert parse(str(program)) == program == pickle.loads(pickle.dumps(program))
    assert "\0" not in describe(program, ["A"])


@pytest.mark.parametrize("name", LANGUAGES)
@given(data=st.data())
def test_whatever_the_grammar_allows_is_a_program_that_survives_tokens(name, data):
    vocabulary, draft, ids = VOCABULARIES[name], Draft(), []
    while len(ids) < 12 or draft != Draft():
        ids.append(data.draw(st.sampled_from([token for token in vocabulary.options(draft.state) if token != END])))
        draft, _ = vocabulary.advance(draft, ids[-1])
    program = vocabulary.decode([*ids, END])
    assert vocabulary.decode(vocabulary.encode(program)) == program
    assert max(len(piece) for branch in program.branches for piece in (*branch, ())) <= LANGUAGES[name].depth


@pytest.mark.parametrize("kind", OPERATIONS.values())
@given(data=st.data(), text=TEXTS)
def test_no_operation_raises(kind, data, text):
    result = Program.of([(data.draw(operations(kind)),)])(NumberedRow.of((text, text), 1))
    assert result is None or isinstance(result, str)


@given(PROGRAMS, st.lists(TEXTS, max_size=2))
def test_no_program_raises(program, row):
    assert isinstance(program(row), str | None)


@pytest.mark.parametrize(
    "text",
    ["", "Nope()", "Left(0)", "Left('1')", "Left(True)", "Left(1).Column(1)", "__import__('os').getcwd()", "1 + 2", "Scale('1/0')", "Split('', 1)", "(" * 9999, "Each(Word, Trim().Trim(), '')", "Left(count=1)"],
)  # fmt: skip
def test_what_is_no_program_is_refused(text):
    with pytest.raises(InputError, match="not a program"):
        parse(text)


def test_a_stored_vocabulary_keeps_its_numbers_in_a_wider_language():
    paper, program = VOCABULARIES["paper"], parse("GetToken(Word, -1).ToCase('upper') + '!'")
    assert Vocabulary(LANGUAGES["wide"], paper.json).decode(paper.encode(program)) == program
    assert paper.encode(parse("Left(1)")) is None


def test_words():
    program = parse("IfHas('@', 1) + Column(2).GetToken(Name, -1).Left(1) + '.' or Split(',', 2).ToCase('upper')")
    assert describe(program, ["Email", "Name"]).splitlines() == [
        'if [Email] has a "@":',
        "  the first character of the last word of [Name]",
        '  then "."',
        "otherwise:",
        '  the 2nd part of [Email] split at ",", in capitals',
    ]
    date = parse(" + '/' + ".join(f"ReadDate('dmy').DatePart('{field}', 'en')" for field in ("MM", "d")) + " + '!'")
    assert describe(date).endswith('(day first), written so that 9 March 2031 at 16:05:07 is "03/9"\nthen "!"')
