"""Small programs that a careless transform would change. Each prints what it computes."""

import contextlib
import io
import re
import warnings
from pathlib import Path

import pytest

from jaxcode.contrastive import augment
from jaxcode.contrastive.transforms import LOSSY, TRANSFORMS


def traps(file):
    _, *parts = re.split(r"^(?://#|###) (.*)\n", Path(__file__).with_name(file).read_text(), flags=re.MULTILINE)
    return [pytest.param(code, id=title) for title, code in zip(parts[::2], parts[1::2], strict=True)]


def variants(code, language, n=40):
    alone = [augment(code, language, n=3, transforms=[name]) for name in TRANSFORMS if name != LOSSY]
    mixed = augment(code, language, n=n)
    assert len(mixed) >= 5
    return mixed + [variant for group in alone for variant in group]


def printed(code):
    with contextlib.redirect_stdout(io.StringIO()) as out, warnings.catch_warnings(action="ignore"):
        exec(code, {"__name__": "trap"})
    return out.getvalue()


@pytest.mark.parametrize("code", traps("traps.js"))
def test_javascript(code, node):
    programs = variants(code, "javascript")
    expected, *results = node("run.js", [code, *programs])
    assert expected["log"] and not expected["error"]
    for program, result in zip(programs, results, strict=True):
        assert result == expected, program


def test_typescript(node):
    groups = [[case.values[0], *variants(case.values[0], "typescript", n=25)] for case in traps("traps.ts")]
    programs = [program for group in groups for program in group]
    compiled = node("compile.js", programs, needs=["typescript"])
    for program, result in zip(programs, compiled, strict=True):
        assert result["errors"] == [], program
    results = dict(zip(programs, node("run.js", [result["js"] for result in compiled]), strict=True))
    for original, *others in groups:
        assert results[original]["log"] and not results[original]["error"]
        for program in others:
            assert results[program] == results[original], program


@pytest.mark.parametrize("code", traps("traps.py.txt"))
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_python(code, newline):
    expected = printed(code)
    assert expected
    for variant in variants(code.replace("\n", newline), "python"):
        assert printed(variant) == expected, variant
        assert variant.count("\n") == variant.count(newline)
