from hypothesis import given
from hypothesis import strategies as st

from jaxcode.syntax import languages, layout
from jaxcode.syntax.tree import Tree

PIECES = [
    *"(){}[];:,=+<>`'\"\\#\n\t é$",
    "\r\n",
    "if ",
    "def f():",
    "class A",
    "return ",
    "x",
    "1",
    "/*",
    "*/",
    "//",
    'f"',
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(list(languages.LANGUAGES.values())))
def test_the_stream_holds_all_of_any_text(code, language):
    assert layout.as_written(Tree(code, language, lenient=True).stream) == code


def test_implied_semicolons_are_written_when_lines_join():
    tree = Tree("a = 1\n++b\nreturn\nc // done\n", languages.JAVASCRIPT)
    style = layout.Style("", spaces=False, comments=False, lines=False)
    assert layout.render(tree.stream, tree, style) == "a=1;++b;return;c;"


def test_python_is_indented_from_its_structure():
    tree = Tree("if a: b; c  # note\nelse:\n\t\td(1,\n 2)\n", languages.PYTHON)
    assert layout.render(tree.stream, tree, layout.Style("  ")) == "if a:\n  b\n  c  # note\nelse:\n  d(1, 2)\n"
