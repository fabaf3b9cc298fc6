"""Random programs, dense with what the rules look for, to catch rules that are safe alone but not together."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from jaxcode.contrastive import augment

PYTHON = {
    "expression": "(E)|E + E|E - E|E * 2|E % 7|-A|(E < E)|(E == E)|(not E)|(E and E)|(E or E)|(E if E else E)|note(E)|"
    "bump()|2 + 3|True|(A is None)|(lambda b: b + E)(E)|len([k for k in range(2) if E])",
    "statement": "V = E|V += E|V = V - E|note(E)|pass|n += 1|n = n * 2|V = E if E else E|A and note(E)|T = E|"
    "T = 1\nU = 2|T, U = E, 0|T = E\nreturn T + E|return E|return E if E else E|if E:\nB|if E:\nB\nelse:\nB|"
    "if E and E:\nB|if E:\n    V = E\nelse:\n    V = E|if E:\n    return E\nreturn E|if E:\nB\nelif E:\nB\nelse:\nB|"
    "if False:\nB|for T in range(2):\nB|for T in range(3):\n    if E:\n        continue\n    note(T)|"
    "while fuel() and E:\nB|while True:\n    if not fuel():\n        break\nB|T = lambda q: q + E\nnote(T(E))|"
    "def T(q):\n    return q + E\nnote(T(E))|return [T + E for T in range(2)]",
    "program": "def f(a, b):\n    c = 1\n    n = 0\n    def bump():\n        nonlocal c\n        c += 1\n        return c\n"
    "B\nB\n    return [a, b, c, n]\nnote(f(0, 1)); note(f(3, -2))",
}
JAVASCRIPT = {
    "expression": "(E)|E + E|E - E|E * 2|E % 7|(-A)|(E < E)|(E === E)|!A|(E && E)|(E or E)|(E ? E : E)|note(E)|bump()|"
    "2 + 3|true|undefined|(E, E)|(V = E)|(n++)|(b => b + E)(E)|(function (b) { return E })(E)|({ a }).a|(E ?? E)",
    "statement": "V = E;|V += E;|V = V - E;|note(E);|;|n++;|n += 1;|V = E ? E : E;|A && note(E);|A ? note(E) : bump();|"
    "{ const T = E; }|{ let T = 1; let U = E; note(T + U); }|var T = E, U = T;|{ const T = E; return T * E; }|"
    "{ const T = E; if (T) S }|return E;|return E ? E : E;|if (E) S|if (E) S else S|if (E && E) S|if (!A) S|"
    "if (E) V = E; else V = E;|{ if (E) return E; return E; }|if (false) S else S|{ S S }|{ let a = n; S S }|"
    "for (let T = 0; T < 2; T++) S|for (var T = 0; T < 3; T++) { if (E) continue; note(T); }|while (fuel() && E) S|"
    "{ const T = q => q + E; note(T(E)); }|switch (E) { case 1: S default: S }|try { S } finally { note(E); }",
    "program": "let left = 30; const fuel = () => left-- > 0, note = x => (console.log(x), x);\n"
    "function f(a, b) { let c = 1; let n = 0; const bump = () => ++c; S S S S S return [a, b, c, n]; }\n"
    "note(f(0, 1)); note(f(3, -2));",
}


def generate(grammar, rng):
    """E is an expression, A an atom, V a variable, S a statement, B an indented block; T and U are new names."""

    def expand(form, depth):
        fresh, target = f"t{rng.getrandbits(40)}", rng.choice("abc")
        parts = []
        for at, char in enumerate(form):
            if form[at : at + 2] in ("Tr", "Fa") or char not in "EAVSBTU":
                parts.append(char)
            elif char in "VTU":
                parts.append({"V": target, "T": fresh, "U": fresh + "u"}[char])
            elif char == "A" or (char == "E" and rng.random() < 0.3 + 0.2 * depth):
                parts.append(rng.choice("abcn012"))
            elif char == "E":
                parts.append(expand(rng.choice(grammar["expression"].split("|")), depth + 1))
            else:
                forms = [each for each in grammar["statement"].split("|") if depth < 3 or not {"S", "B"} & set(each)]
                lines = "\n".join(expand(rng.choice(forms), depth + 1) for _ in range(1 if char == "S" else 2))
                parts.append(lines if char == "S" else "    " + lines.replace("\n", "\n    "))
        return "".join(parts)

    return expand(grammar["program"], 0)


def run_python(code):
    log, fuel = [], iter(range(30, 0, -1))
    exec(code, {"note": lambda x: log.append(repr(x)) or x, "fuel": lambda: next(fuel, 0)})
    return log


@given(st.integers(0, 2**32))
@settings(max_examples=150)
def test_python(seed):
    code = generate(PYTHON, random.Random(seed)).replace("(2 is None)", "0").replace("(1 is None)", "0")
    code = code.replace("(0 is None)", "0")
    expected = run_python(code)
    for variant in augment(code, "python", n=10, seed=seed):
        assert run_python(variant) == expected, f"{code}\n\n{variant}"
    for variant in augment(code, "python", n=3, seed=seed, lossy=True):
        compile(variant, "variant", "exec")


def test_javascript(node):
    programs = [generate(JAVASCRIPT, random.Random(seed)).replace(" or ", " || ") for seed in range(200)]
    groups = [
        [code, *augment(code, ("javascript", "typescript")[at % 4 == 0], n=10)] for at, code in enumerate(programs)
    ]
    results = iter(node("run.js", [code for group in groups for code in group]))
    for code, *variants in groups:
        expected = next(results)
        assert expected["error"] is None, code
        for variant in variants:
            assert next(results) == expected, f"{code}\n\n{variant}"
