from jaxcode.syntax.functions import functions
from jaxcode.syntax.languages import JAVASCRIPT, PYTHON, TYPESCRIPT
from jaxcode.syntax.tree import Tree


def test_each_kind_of_function_is_named_and_parses_alone():
    code = """function outer() { const inner = x => x; }
class A { static async *delete<T>(x: T) { yield x } get size() { return 1 } field = () => 2 }
exports.run = function () {}; list.map(y => y);"""
    found = functions(code, TYPESCRIPT)
    assert [(each.name, each.start_line) for each in found] == [
        ("outer", 1), ("inner", 1), ("delete", 2), ("size", 2), ("field", 2), ("run", 3), ("", 3),
    ]  # fmt: skip
    assert found[2].code == "async function* delete_<T>(x: T) { yield x }"
    for each in found:
        Tree(each.code, TYPESCRIPT)


def test_a_broken_function_leaves_the_others():
    assert [each.name for each in functions("def good():\n    pass\n\ndef bad():\n    a = = 1\n", PYTHON)] == ["good"]


def test_shape_ignores_names_layout_and_comments_only():
    def shape(code, language=JAVASCRIPT):
        return functions(code, language)[0].shape

    original = shape("function f(a, b) { return a.x + b + 's'; }")
    assert shape('function g(p,q){ // sum\n return p.x+q+"s" }') == original
    for other in ("a.y + b + 's'", "b.x + a + 's'", "a.x - b + 's'", "a.x + b + 't'"):
        assert shape(f"function f(a, b) {{ return {other}; }}") != original
    assert shape('def f(a):\n  "Doc."\n  return a.x', PYTHON) == shape("def g(b):\n    return b.x", PYTHON)
    assert shape("def f(a):\n  return a.x", PYTHON) != shape("def f(a):\n  return a.y", PYTHON)


def test_types_and_stubs_add_nothing_to_the_untyped_size():
    code = "def f(a): return a\ndef g(a: dict[str, list[int]]) -> int: return a\ndef h(a, b, c) -> int:\n    'Doc.'\n    ...\n"
    plain, typed, stub = functions(code, PYTHON)
    assert typed.untyped_size <= plain.size + 3 < typed.size and stub.untyped_size == 0
