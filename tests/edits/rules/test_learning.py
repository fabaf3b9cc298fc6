import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcode import edits, patches


def learn(*pairs, language="javascript", **options):
    return edits.learn(pairs, language, network=False, **options)


def test_more_examples_loosen_what_they_differ_in():
    one, two = ("_.map(a, f);", "a.map(f);"), ("_.filter(b, g);", "b.filter(g);")
    assert learn(one).apply("_.some(c, h);") == "_.some(c, h);"
    assert learn(one, two).apply("_.some(c, h); x.some(c, h);") == "c.some(h); x.some(c, h);"


def test_a_name_that_alone_tells_the_places_stays_a_list():
    edit = learn(("load(a);", "await load(a);"), ("save(b);", "await save(b);"))
    assert edit.apply("load(1); save(2); log(3);") == "await load(1); await save(2); log(3);"


def test_examples_to_leave_alone_sharpen_a_rule():
    pair, code = ("a == 1;", "a === 1;"), "b == 2; c == null;"
    assert learn(pair).apply(code) == "b === 2; c === null;"
    assert learn(pair, leave=["d == null;"]).apply(code) == "b === 2; c == null;"
    assert learn(pair, ("d == null;", "d == null;")).apply(code) == "b === 2; c == null;"
    assert learn(pair, leave=["d != 1;"]).apply("e != 2;") == "e != 2;"
    words = learn(("A big house.", "A large house."), language="text", leave=["My big brother."])
    assert words.apply("The big house, her big brother.") == "The large house, her big brother."


def test_unrelated_changes_give_a_set_of_rules():
    edit = learn(("var a = 1;\nf(b);\nx = c.substr(1);\n", "let a = 1;\nf(b);\nx = c.slice(1);\n"))
    assert str(edit).splitlines() == ["var $A;  =>  let $A;", "$A.substr($$$B)  =>  $A.slice($$$B)"]
    assert edit.apply("var z = y.substr(2);") == "let z = y.slice(2);"


def test_rules_that_overlap_are_told_apart():
    edit = learn(("wait(1);", "sleep(1);"), ("wait(done);", "await done;"))
    assert edit.apply("wait(5); wait(ready);") == "sleep(5); await ready;"


def test_other_places_that_an_example_leaves_are_still_changed():
    before, after = "f(a == 1);\ng(b == 'x');\n", "f(a === 1);\ng(b == 'x');\n"
    assert learn((before, after)).apply(after) == "f(a === 1);\ng(b === 'x');\n"


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([], "no examples"),
        ([("a;", "a;")], "no edit"),
        ([("f(a);", "f( a ) ;")], "only in layout"),
        ([("", "f(a);")], "new code"),
        ([("f(a;", "g(a;")], "doesn't parse as javascript"),
        ([("f(a);", "g(a);"), ("f(a);", "h(a);")], "example 2 contradicts example 1"),
        ([("f(a);", "g(a);"), ("f(a);", "f(a);")], "example 2 contradicts example 1"),
        ([("f(a);", "g(a);"), ("x();\nf(a);", "x();\nf(a);")], "example 2 contradicts example 1"),
        ([("f(a);", "g(a);"), ("g(a);", "f(a);")], "example 2 contradicts example 1"),
        (["ab"], "a pair"),
    ],
)
def test_examples_that_teach_nothing_are_refused(pairs, message):
    with pytest.raises(ValueError, match=message):
        edits.learn(pairs)


def test_a_small_change_around_much_code_is_learned():
    body = "  g(1);\n" * 2000
    assert (
        learn((f"f(function () {{\n{body}}});", f"f(() => {{\n{body}}});")).apply("h(function (a) {});")
        == "h((a) => {});"
    )


def test_a_file_with_an_error_elsewhere_is_still_edited():
    assert learn(("f(a);", "g(a);")).apply("\ufefff(1);\nif ((( {\n").startswith("\ufeffg(1);\nif ((( {")


def test_a_saved_edit_does_the_same(tmp_path):
    code = "import os\nos.path.exists(b)\nx = 'a' + y  # teh end\n"
    pairs = [
        ("os.path.exists(a)", "from pathlib import Path\nPath(a).exists()"),
        ("'a' + b", "f'a{b}'"),
        ("# teh", "# the"),
    ]
    edit = learn(*pairs, language="python")
    edit.save(path := tmp_path / "rule.json")
    assert (
        edits.load(path).apply(code)
        == edit.apply(code)
        == "import os\nfrom pathlib import Path\nPath(b).exists()\nx = f'a{y}'  # the end\n"
    )
    assert str(edits.load(path)) == str(edit)
    stored = json.loads(path.read_text())
    for damage, message in (({"format": 2}, "upgrade"), ({"rules": [{"language": "python"}]}, "not rules")):
        path.write_text(json.dumps(stored | damage))
        with pytest.raises(ValueError, match=message):
            edits.load(path)


NUMBERS = st.recursive(
    st.sampled_from("123"),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "-", "*", "<", "and", "or", "if 0 else"]), inner),
        st.builds("-{}".format, inner),
        st.builds("(not {})".format, inner),
        st.builds("minus({}, {})".format, inner, inner),
        st.builds("times(  # why\n{}, {})".format, inner, inner),
    ),
    max_leaves=12,
)
ARITHMETIC = learn(("minus(a, b)", "a - b"), ("times(a, b)", "a * b"), language="python")


@given(NUMBERS)
def test_a_rewrite_keeps_values_and_comments(expression):
    code = f"x = {expression}\n"
    new, before, after = ARITHMETIC.apply(code), {"minus": lambda a, b: a - b, "times": lambda a, b: a * b}, {}
    exec(code, before)
    exec(new, after)
    assert after["x"] == before["x"] and new.count("# why") == code.count("# why")


@given(*[st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"c"]), max_size=20).map(b"".join)] * 2)
def test_a_patch_turns_one_text_into_the_other(old, new):
    lines, made, done = old.splitlines(True), [], 0
    for hunk in patches.patch("f", old, new).replace(b"\n\\ No newline at end of file\n", b"\0\n").split(b"\n@@ -")[1:]:
        head, *body = hunk.removesuffix(b"\n").split(b"\n")
        start, _, size = head.split()[0].partition(b",")
        first = int(start) - (size != b"0")
        made += [*lines[done:first], *((line[1:] + b"\n").replace(b"\0\n", b"") for line in body if line[:1] != b"-")]
        done = first + int(size or 1)
    assert b"".join([*made, *lines[done:]]) == new
