import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcode.edits import layouts, rows, scripts
from jaxcode.edits.data import normalising, records
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts import spans
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.snippets import Snippet

PIECES = [
    "a",
    "b1",
    "é",
    "f(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "'x y'",
    "`t${",
    '"\\n"',
    " ",
    "\n",
    "\r\n",
    "\n    ",
    "+=",
    "==",
    ".",
    ",",
    ";",
    ":",
    "if ",
    "// c\n",
    "# c\n",
    "1",
    "\\\n",
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
names = st.sampled_from(["javascript", "typescript", "python", "csharp", "text"])


def example(before, after, language="javascript"):
    return Example(Edit(before, after, language))


@given(texts, names)
def test_a_snippet_loses_nothing_and_its_nodes_tile_it(text, language):
    snippet = Snippet(text, language)
    assert "".join(gap + token for gap, token in zip(snippet.gaps, [*snippet.tokens, ""], strict=True)) == text
    assert not "".join(snippet.gaps).strip()
    assert [node.number for node in snippet.nodes] == list(range(len(snippet.nodes)))
    for node in snippet.nodes:
        if node.children:
            assert [child.lo for child in node.children] + [node.hi] == [node.lo] + [
                child.hi for child in node.children
            ]


@given(texts, texts, names, st.sampled_from(list(layouts.EDITORS)))
def test_each_editors_actions_write_the_new_tokens(before, after, language, editor):
    own = example(before, after, language)
    writer = layouts.EDITORS[editor](own, 4)
    draft = writer.start
    for action in writer.actions():
        assert not draft.done
        draft = writer.extend(draft, action)
    assert draft.done
    assert scripts.tokens_of(list(draft.script), own.old) == own.new.tokens


@given(texts, texts, names, st.sampled_from(list(layouts.ENCODERS)))
def test_each_encoder_reads_any_edit(before, after, language, encoder):
    items, steps, words = layouts.ENCODERS[encoder](example(before, after, language))
    assert len(items) and len(words) == rows.WORDS
    assert (steps[:, rows.POINTER] < len(items)).all()


@pytest.mark.parametrize(
    ("before", "after", "pieces"),
    [
        ("x = a == b;", "x = a === b;", ["x = a", "+===", "b;"]),
        ("g(a.b);", "g(f(a.b));", ["g(", "+f", "+(", "a.b", "+)", ");"]),
        ("c ? f(a) : f(b);", "c ? f(b) : f(a);", ["c ?", "f(b)", "+:", "f(a)", ";"]),
        ("a.b.has(c.d);", "c.d.has(a.b);", ["c.d", ".has(", "a.b", ");"]),
        ("n -= step;", "n = n - step;", ["n", "+=", "n -", "step;"]),
        (
            "use(x[0].size);",
            "use(x[0].size > 0);",
            ["use(x[0].size", "+>", "+0", ");"],
        ),  # its own 0, not the one in x[0]
        ("g(a.b);", "g(a && a.b);", ["g(a", "+&&", "a.b);"]),
    ],
)
def test_a_script_moves_subtrees_and_adds_only_what_is_new(before, after, pieces):
    own = example(before, after)
    assert [
        f"+{piece}" if isinstance(piece, str) else own.old.slice(piece.start, piece.stop) for piece in own.script
    ] == pieces
    assert scripts.render(own.script, own.old, scripts.spacing_of(own.new, own.origins)) == after


@pytest.mark.parametrize(
    ("before", "after", "language"),
    [
        ("f('a')", "f('a\\nb')", "javascript"),
        ("x = 'p' + y", "x = `p${y}`", "javascript"),
        ("if (a) b()\nc()", "if (a) {b()}\nc()", "javascript"),
        ("if a:\n    b()", "if a:\n    c()\n    b()", "python"),
        ("g(a * b, c)", "g(a * b, c, d = 1)", "csharp"),
        ("It is good.", "It is very good, I think.", "text"),
    ],
)
def test_an_edit_is_rendered_as_it_was_written(before, after, language):
    own = example(before, after, language)
    assert scripts.render(own.script, own.old, scripts.spacing_of(own.new, own.origins)) == after


def test_the_cost_of_a_script_and_of_its_encoding_follows_the_edit():
    body = "".join(f"v{n} = f({n});\n" for n in range(300))
    items, steps, _ = spans.seed(example(body + "a == b;\n" + body, body + "a === b;\n" + body))
    assert len(steps) == 4 and len(items) < 30
    assert items[steps[0, rows.POINTER], rows.HASH] == rows.hashed("==")


def test_one_change_has_one_shape_wherever_and_however_often_it_is_made():
    once, twice = example("f(a == 1);", "f(a === 1);"), example("x = p == q || r == s;", "x = p === q || r === s;")
    assert records.shape(once) == records.shape(twice) != records.shape(example("f(a == 1);", "f(a != 1);"))


def test_deep_code_is_aligned():
    deep = "(" * 3000 + "a" + ")" * 3000
    assert example(deep, deep.replace("a", "b")).inserted == ["b"]


def test_normalising_renames_variables_and_literals_alike_on_both_sides():
    edits = [
        Edit('var n = item.Count("a", 2);', 'var n = item.Total(limit, "b");', "csharp", "Use(item);"),
        Edit('var m = other.Count("c", 3);', 'var m = other.Total(top, "d");', "csharp"),
        Edit("f(1);", "f(2);", "csharp"),
    ]
    assert [edit[:4] for edit in normalising.normalised(edits)] == [
        ("var VAR0 = VAR1.Count(LITERAL, LITERAL);", "var VAR0 = VAR1.Total(VAR2, LITERAL);", "csharp", "Use(VAR1);")
    ]
