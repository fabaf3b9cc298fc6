import contextlib
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxcode.contrastive import augment
from jaxcode.contrastive.transforms import TRANSFORMS
from jaxcode.syntax import languages
from jaxcode.syntax.tree import Tree

SUM = "function total(items) {\n  let sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n"

# A transform, the body of a function of a and b, and something that a variant of it holds.
JAVASCRIPT = [
    ("reformat", "return 'x';", '"x"'),
    ("beautify", "if (a) b();", "if (a) {\n    b();\n  }"),
    ("compress", "if (a) { /* c */ b['c'](); }", "if(a)b.c();"),
    ("remove-dead-code", "const u = 1; return a; b();", "{ return a; }"),
    ("remove-dead-code", "if (false) { b(); } return a;", "{ return a; }"),
    ("upconvert", "return [true, undefined];", "[!0, void 0]"),
    ("fold", "return 60 * 60 * 24 + a;", "86400 + a"),
    ("mangle", "let longer = 1; return { longer };", "{ longer: "),
    ("loops", "for (let i = 0; i < a; i++) b(i);", "while (i < a)"),
    ("loops", "while (a()) b();", "for (; a();) b();"),
    ("conditionals", "if (a) return 1; else return 2;", "return a ? 1 : 2;"),
    ("conditionals", "if (a) b();", "a && b();"),
    ("conditionals", "a || b();", "if (!a)"),
    ("negate", "return a === b ? 1 : 2;", "a !== b ? 2 : 1"),
    ("swap", "return a < 3;", "3 > a"),
    ("compound", "a *= b + 1;", "a = a * (b + 1)"),
    ("compound", "a = a + b;", "a += b"),
    ("declarations", "const c = a; const d = b; return c + d;", "const c = a, d = b;"),
    ("declarations", "let c = a, d = b; return c + d;", "let d = b;"),
    ("functions", "const g = x => x + 1; return g(a);", "function (x)"),
    ("functions", "const g = function (x) { b(x); }; g(a);", "(x) => {"),
    ("temporaries", "const t = a + b; return t * 2;", "return (a + b) * 2;"),
    ("temporaries", "return a + b;", " = a + b;"),
]
PYTHON = [
    ("compress", "return a + b  # c", "def f(a,b):\n return a+b"),
    ("remove-dead-code", "u = 1\n    return a\n    b()", "b):\n    return a\n"),
    ("upconvert", "while True:\n        b()", "while 1:"),
    ("fold", "return 7 // 2 + a", "3 + a"),
    ("loops", "for i in range(len(a)):\n        b(i)", "i += 1"),
    ("loops", "return [b(x) for x in a]", ".append(b(x))"),
    ("conditionals", "if a:\n        return 1\n    return 2", "return 1 if a else 2"),
    ("negate", "return 1 if a is None else 2", "2 if a is not None else 1"),
    ("swap", "return a < 3", "3 > a"),
    ("compound", "n = 0\n    n += 1\n    return n", "n = n + 1"),
    ("declarations", "c = a\n    d = 0\n    return c, d", "c, d = a, 0"),
    ("functions", "g = lambda x: x + 1\n    return g(a)", "def g(x):"),
    ("temporaries", "t = a + b\n    return t", "return a + b"),
]


@pytest.mark.parametrize(("transform", "body", "expected"), JAVASCRIPT)
def test_javascript_transform(transform, body, expected):
    variants = augment(f"function f(a, b) {{ {body} }}", transforms=[transform])
    assert any(expected in variant for variant in variants), variants


@pytest.mark.parametrize(("transform", "body", "expected"), PYTHON)
def test_python_transform(transform, body, expected):
    variants = augment(f"def f(a, b):\n    {body}\n", "python", transforms=[transform])
    assert any(expected in variant for variant in variants), variants


def test_variants_are_distinct_and_seeded():
    variants = augment(SUM, n=20, seed=1)
    assert len({"".join(code.split()) for code in [SUM, *variants]}) == 21
    assert augment(SUM, n=20, seed=1) == variants != augment(SUM, n=20, seed=2)


def test_variants_are_the_same_in_another_process():
    script = f"import sys; from jaxcode import contrastive; print(contrastive.augment({SUM!r}), 'jax' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == f"{augment(SUM)} False\n"


def test_outward_names_stay():
    for variant in augment("export " + SUM):
        assert "total" in variant and ".price" in variant
    for variant in augment(
        "LIMIT = 1\ndef scale(factor):\n    inner = factor.real\n    return inner * LIMIT\n", "python"
    ):
        assert all(name in variant for name in ("LIMIT", "scale(factor)", ".real"))


def test_renaming_alone_changes_only_names():
    code = "function f(old) {\r\n\t// note\r\n\treturn  old\r\n}"
    for variant in augment(code, transforms=["rename"]):
        assert (
            variant.replace(variant[11 : variant.index(")")], "old").endswith(code[-14:]) and "// note\r\n" in variant
        )


def test_dead_code_is_inserted_and_lines_are_dropped():
    assert all(len(variant) > len(SUM) for variant in augment(SUM, transforms=["insert-dead-code"]))
    assert any("return" not in variant for variant in augment(SUM, n=40, lossy=True))


def test_jsx_keeps_its_tags_and_text():
    code = "function f(Item, div, name) { return <div x:name='a  b'> two  words <Item name={name} {...div} /></div> }"
    for language in ("javascript", "typescript"):
        variants = augment(code, language)
        assert any("{name}" not in variant for variant in variants)
        for variant in variants:
            Tree(variant, languages.named(language))
            assert "<div x:name='a  b'> two  words <Item name={" in variant


@pytest.mark.parametrize(
    ("language", "first"), [("javascript", "#!/usr/bin/env node"), ("python", "# coding: latin-1")]
)
def test_first_line_pragmas_stay(language, first):
    code = SUM if language == "javascript" else "def f(a):\n    return a + 1\n"
    assert all(variant.startswith(first + "\n") for variant in augment(f"{first}\n{code}", language))


def test_code_that_reads_other_frames_keeps_its_variables():
    code = "def peek():\n    return sys._getframe(1).f_locals\ndef f():\n    unread = 1\n    return peek()\n"
    assert all("".join(code.split()) == "".join(variant.split()) for variant in augment(code, "python"))


def test_deep_and_long_code():
    chain = "function f(a) {" + "".join(f"if (a === {n}) return {n}; else " for n in range(1500)) + "return 0; }"
    for code in (chain, "function f(a) { return " + "a + " * 5000 + "1; }", f"x = {'[' * 3000}{']' * 3000} + 1 * 2"):
        variants = augment(code, n=2)
        assert len(variants) == 2
        for variant in variants:
            Tree(variant, languages.JAVASCRIPT)
    with pytest.raises(ValueError, match="nested deeper"):
        augment("[" * 30_000 + "]" * 30_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"code": "function f( {\n\n"}, "line 1: a syntax error"),
        ({"code": SUM, "language": "pyton"}, "did you mean 'python'"),
        ({"code": SUM, "transforms": ["renam"]}, "did you mean 'rename'"),
        ({"code": SUM, "transforms": ["subsample-lines"]}, "--lossy"),
        ({"code": SUM, "n": -1}, "negative"),
        ({"code": "'\ud800'"}, "Unicode"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        augment(**arguments)


FRAGMENTS = [
    *"(){}[];:,=+<!?.*`'\"\\#\n\t é",
    "if ",
    "else",
    "def f",
    "function ",
    "return ",
    "for ",
    "x",
    "1",
    "=>",
    "//",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), st.sampled_from(sorted(languages.LANGUAGES)))
def test_any_text_gives_variants_or_a_value_error(code, language):
    with contextlib.suppress(ValueError):
        variants = augment(code, language, n=3, transforms=TRANSFORMS, lossy=True)
        assert len(set(variants) - {code}) == len(variants)
