import json
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxcode import builders
from jaxcode.edits import rows
from jaxcode.edits.data import fixers, records, statements, synthetic
from jaxcode.edits.data.batches import KINDS, Batches
from jaxcode.edits.data.fixers import eslint, roslyn
from jaxcode.edits.data.rewrites import Pool, Rule
from jaxcode.edits.data.settings import Fixed
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts import spans
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.snippets import Snippet
from jaxcode.syntax import languages
from jaxcode.training import config as configs
from jaxcode.training.datasets import Dataset

CODE = """
for (let i = 0; i < n; i++) total += f(a[i], ';');
for (;;) { if (!next()) break; }
for (; k; ) k = k.parent
const { a, b } = options, c = [1, 2, `x${a}`];
if (x == null) return g(x.y, function (z) { return z * 2; }); else throw new Error('no');
items.forEach(item => use(item.name, item.size > 0 ? 1 : -1));
let done = list.length === 0 && !busy;
use(f(a), ";");
""".strip().split("\n")
SNIPPETS = [Snippet(code, "javascript") for code in CODE]


def edits_in(folder, split):
    stored = Dataset(folder).records(split)
    return [edit for number in range(len(stored)) for edit in records.edits_of(stored[number])]


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_any_rule_matches_where_it_was_drawn_and_can_be_tried_anywhere(seed):
    pool = Pool(SNIPPETS, random.Random(seed))
    for _ in range(150):
        if (rule := Rule(pool)).draw():
            results = {snippet: rule.apply(snippet) for snippet in SNIPPETS}
            assert results[rule.home] is not None or ";" in rule.pattern.tokens[:-1]


def test_a_family_is_one_change_at_several_places_and_code_to_leave_alone():
    pool = [Edit(code, code, "javascript") for code in CODE]
    families = list(synthetic.families(pool, 60, 3, 50, "seed"))
    assert len(families) == 60
    for *changed, alone in families:
        assert 2 <= len(changed) <= 3 and not alone.changes
        assert all(each.changes and each.old.sound and each.new.sound for each in changed)
    alike = sum(set(own[0].inserted) == set(own[1].inserted) for own in families)
    assert alike > 40
    assert [own[0].edit for own in synthetic.families(pool, 60, 3, 50, "seed")] == [own[0].edit for own in families]


def test_statements_of_a_file_stand_alone():
    code = "class A:\r\n    def f(self):\r\n        if x:\r\n            g(1,\r\n              2)\r\n"
    assert list(statements.of_file(code, languages.PYTHON, 50)) == ["if x:\n    g(1,\n      2)", "g(1,\n  2)"]


@pytest.fixture
def repositories(histories):
    found = []
    for name in "abcd":
        found.append(history := histories(name))
        history.commit(
            {
                "a.js": "".join(f"var {name}{n} = f(x == {n});\n\n\n" for n in range(5)) + "shared(0);\n",
                "b.js": f"{name}(0);\n",
            }
        )
        history.commit({"a.js": "".join(f"var {name}{n} = f(x === {n});\n\n\n" for n in range(5)) + "shared(1);\n"})
        history.commit({"b.js": f"{name}(1);\n"}, "Run the linter")
    return [str(each.folder) for each in found]


def test_code_edits_are_split_by_repository_without_copies(repositories, jaxcode, tmp_path):
    changes = {"sources": repositories[:3], "test_sources": repositories[3:], "skip_commits": "lint"}
    folder = builders.build("code_edits", changes, tmp_path / "data", 1)
    splits = {split: edits_in(folder, split) for split in ("train", "validation", "test")}
    homes = Counter(project for own in splits.values() for project in {edit.project for edit in own})
    assert homes == dict.fromkeys("abcd", 1) and "d" in {edit.project for edit in splits["test"]}
    changed = [edit for own in splits.values() for edit in own if edit.before != edit.after]
    assert len(changed) == 21 and [edit.project for edit in changed if "shared" in edit.before] == ["d"]
    assert "+ var" in jaxcode("data", "show", folder)[1]

    (record,) = Dataset(folder).arrays("train", list(records.ARRAYS))
    ((_, family),) = records.families_of(record)
    for example in family:
        fresh = spans.SpanWriter(Example(example.edit), 0).lay()
        assert all(np.array_equal(*pair) for pair in zip(example.spans, fresh, strict=True))

    config = configs.load("edits/tiny")
    batch = Batches([([record], 1.0)], config, rows.Vocabulary([rows.UNKNOWN, rows.STOP, "==="]))[0]
    assert {KINDS[kind] for kind in batch.kinds[batch.kinds >= 0]} >= {"transfer", "left_alone"}
    given_delta = batch.sources[batch.sources >= 0]
    assert (batch.kin.ravel()[given_delta] != 0).all()


def test_text_edits_come_from_files_too(tmp_path, refused):
    lines = (
        json.dumps({"before": f"It was the day {n} of many.", "after": f"It was day {n} of many."}) for n in range(30)
    )
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    (tmp_path / "b.tsv").write_text("She left .\tthen\tShe then left .\n")
    folder = builders.build(
        "text_edits", {"sources": [str(tmp_path / "a.jsonl"), str(tmp_path / "b.tsv")]}, tmp_path / "data", 1
    )
    assert sum(len(edits_in(folder, split)) for split in ("train", "validation", "test")) == 31
    assert "30 edits in another language" in refused("data", "build", "code_edits", "--source", tmp_path / "a.jsonl")
    assert "needs a source" in refused("data", "build", "code_edits")


def test_a_fixers_files_become_labelled_statements(tmp_path, monkeypatch):
    text = "".join(f"keep{n}();\n" for n in range(30)) + "function f() {\n  var a = 1;\n  return a;\n}\n"
    (tmp_path / "a.js").write_text(text)
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(
        eslint, "fix", lambda texts, names: (texts, [{"no-var": each.replace("var", "let")} for each in texts])
    )
    (made,) = fixers.made([str(tmp_path)], Fixed(), Counter())
    found = [edit for record in made.records for edit in records.edits_of(record)]
    assert [edit[:2] for edit in found if edit.label == "no-var"] == [("var a = 1;", "let a = 1;")]
    clean = [edit for edit in found if edit.label == "unchanged"]
    assert clean and all(edit.before == edit.after and "var" not in edit.before for edit in clean)


@pytest.mark.skipif(not shutil.which(roslyn.COMMAND), reason="needs the .NET SDK")
def test_roslyn_fixes_an_increment():
    (text,), (fixed,) = roslyn.fix(
        ["class A\n{\n    int F(int x)\n    {\n        x++;\n        return x;\n    }\n}\n"], ["IDE0054"]
    )
    assert "x = x + 1;" in text and "x++;" in fixed["IDE0054"]


def test_fixers_are_never_trained_on(refused):
    assert "for evaluation" in refused("train", "edits/tiny", "--config.synthetic.name=fixer_edits")
