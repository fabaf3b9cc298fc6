import gzip
import json
import subprocess

import pytest

from jaxcode.edits.data import formats
from jaxcode.errors import InputError


@pytest.fixture
def mined(jaxcode):
    def run(folder, *options):
        code, out, err = jaxcode("edits", "mine", folder, *options)
        assert code == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return run


def pairs(records):
    return [(record["before"], record["after"]) for record in records]


@pytest.mark.parametrize(
    ("name", "text", "old", "new", "statement"),
    [
        (
            "a.js",
            "function f() {\n  one();\n  call(a,\n    b,\n    c);\n  two();\n}\n",
            "b,",
            "d,",
            "call(a,\n  b,\n  c);",
        ),
        (
            "a.js",
            "start();\nif (a == 1) {\n  go();\n} else {\n  stop();\n}\nend();\n",
            "==",
            "===",
            "if (a == 1) {\n  go();\n} else {\n  stop();\n}",
        ),
        (
            "a.js",
            "one();\nconst o = {\n  a: 1,\n  b: 2\n};\ntwo();\n",
            "b: 2",
            "b: 3",
            "const o = {\n  a: 1,\n  b: 2\n};",
        ),
        (
            "a.ts",
            "one();\nlet n: number = items\n  .map(f)\n  .length;\ntwo();\n",
            "map",
            "filter",
            "let n: number = items\n  .map(f)\n  .length;",
        ),
        (
            "a.py",
            "def f():\n    one()\n    call(\n        a,\n        key=1\n    )\n    two()\n",
            "key=1",
            "key=2",
            "call(\n    a,\n    key=1\n)",
        ),
        ("a.py", "first = 1\nlast = old", "old", "new", "last = old"),
        ("A.CS", "class A\n{\n    void F()\n    {\n        x = x + 1;\n    }\n}\n", "x = x + 1", "x++", "x = x + 1;"),
    ],
)
def test_an_edit_is_a_whole_statement(history, mined, name, text, old, new, statement):
    history.commit({name: text})
    commit = history.commit({name: text.replace(old, new)})
    (record,) = mined(history.folder)
    assert pairs([record]) == [(statement, statement.replace(old, new))]
    assert (record["commit"], record["path"], record["project"]) == (commit, name, "a repo é")


def test_neighbouring_lines_are_separate_edits_with_context(history, mined):
    history.commit({"a.js": "top();\nvar a = 1;\nvar b = 2;\nend();\n"})
    history.commit({"a.js": "top();\nlet a = 1;\nlet b = 2;\nend();\n"})
    found = mined(history.folder)
    assert pairs(found) == [("var a = 1;", "let a = 1;"), ("var b = 2;", "let b = 2;")]
    assert (found[0]["preceding"], found[1]["succeeding"]) == ("top();", "end();")


def test_what_is_no_edit_is_left_out(history, mined):
    same = "one();\nf(a);\n"
    history.commit(
        {
            "a.js": same,
            "copy.js": same,
            "vendor/b.js": "g(a);\n",
            "c.min.js": "h(a);\n",
            "d.js": "k('a',b) // x\n",
            "e.js": "m(a);\n",
        }
    )
    changed = same.replace("(a)", "(b)")
    history.commit(
        {
            "a.js": changed,
            "copy.js": changed,
            "vendor/b.js": "g(b);\n",
            "c.min.js": "h(b);\n",
            "d.js": 'k(\n  "a",\n  b,\n); // y\n',
        }
    )
    history.git("checkout", "-q", "-b", "side")
    history.commit({"side.txt": "text"})
    history.git("checkout", "-q", "main")
    history.git("merge", "--no-ff", "--no-commit", "side")
    history.commit({"e.js": "m(merged);\n"})
    assert pairs(mined(history.folder)) == [("f(a);", "f(b);")]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("cp1252", "\n"), ("utf-16", "\r\n")])
def test_odd_encodings_give_the_same_edit(history, mined, encoding, newline):
    text = 'Say("café très chaud", old);\nDone();\n'.replace("\n", newline)
    history.commit({'a "b" é.cs': text.encode(encoding)})
    history.commit({'a "b" é.cs': text.replace("old", "fresh").encode(encoding)})
    (record,) = mined(history.folder)
    assert (record["path"], record["before"], record["after"]) == (
        'a "b" é.cs',
        'Say("café très chaud", old);',
        'Say("café très chaud", fresh);',
    )


def test_a_renamed_file_is_followed(history, mined):
    body = "".join(f"step{n}();\n" for n in range(20))
    history.commit({"old.js": body})
    history.git("mv", "old.js", "new.js")
    history.commit({"new.js": body.replace("step7()", "step7(1)")})
    assert [(record["path"], record["after"]) for record in mined(history.folder)] == [("new.js", "step7(1);")]


def test_missing_blobs_and_shallow_clones_lose_only_what_is_missing(history, mined, jaxcode, tmp_path):
    history.commit({f"{name}.js": f"{name}(0);\n" for name in "abcd"})
    for name in "abcd":
        history.commit({f"{name}.js": f"{name}(1);\n"})
    history.git("clone", "-q", "--depth=2", history.folder.as_uri(), tmp_path / "shallow")
    assert pairs(mined(tmp_path / "shallow")) == [("d(0);", "d(1);")]
    blob = history.git("rev-parse", "HEAD:b.js")
    (history.folder / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    (history.folder / "b.js").unlink()
    assert [record["path"] for record in mined(history.folder)] == ["a.js", "c.js", "d.js"]
    assert "skipped 1 commits" in jaxcode("edits", "mine", history.folder)[2]


def test_a_partial_clone_fetches_nothing(history, mined, tmp_path):
    history.commit({"a.js": "a(0);\n"})
    history.commit({"a.js": "a(1);\n"})
    history.git("config", "uploadpack.allowFilter", "true")
    history.git("clone", "-q", "--bare", "--filter=blob:none", history.folder.as_uri(), tmp_path / "partial")
    held = sorted((tmp_path / "partial").rglob("*"))
    assert mined(tmp_path / "partial") == []
    assert sorted((tmp_path / "partial").rglob("*")) == held


def test_a_repositorys_configuration_runs_nothing_and_changes_nothing(history, mined, tmp_path):
    history.commit({"a.js": "a(0);\n\nb();\n", ".gitattributes": "*.js diff=own\n"})
    history.commit({"a.js": "a(1);\n\nb();\n"})
    for key in ("diff.external", "diff.own.textconv", "diff.own.command", "core.fsmonitor", "core.pager"):
        history.git("config", key, f"touch {tmp_path / 'ran'}; cat")
    for key, value in {"diff.noprefix": "true", "color.ui": "always", "diff.suppressBlankEmpty": "true"}.items():
        history.git("config", key, value)
    assert pairs(mined(history.folder)) == [("a(0);", "a(1);")]
    assert not (tmp_path / "ran").exists()


def test_prose_gives_sentences_however_it_is_wrapped(history, mined):
    history.commit(
        {"a.md": "# Title\n\nThe first sentence stays as it\nis. The second one have a small\nmistake in it.\n"}
    )
    history.commit(
        {"a.md": "# Title\n\nThe first sentence stays as it is.\nThe second one has a small mistake in it.\n"}
    )
    assert mined(history.folder) == []
    assert pairs(mined(history.folder, "--language", "text")) == [
        ("The second one have a small mistake in it.", "The second one has a small mistake in it.")
    ]


def test_bad_input_keeps_the_output(history, mined, refused, tmp_path):
    assert mined(history.folder) == []  # no commit yet
    (out := tmp_path / "out.jsonl").write_text("kept")
    (tmp_path / "plain").mkdir()
    assert "not a git repository" in refused("edits", "mine", tmp_path / "plain", "-o", out)
    assert "no such folder" in refused("edits", "mine", tmp_path / "none", "-o", out)
    assert "expected a repository's name" in refused("edits", "mine", "github:--upload-pack=x")
    assert out.read_text() == "kept"


def test_a_named_repository_is_cloned_once(histories, mined, monkeypatch, tmp_path):
    (tmp_path / "owner").mkdir()
    origin = histories("owner/name")
    origin.commit({"a.py": "a(0)\n"})
    origin.commit({"a.py": "a(1)\n"})
    settings = {"COUNT": "1", "KEY_0": f"url.{tmp_path}/.insteadOf", "VALUE_0": "https://github.com/"}
    for key, value in settings.items():
        monkeypatch.setenv(f"GIT_CONFIG_{key}", value)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    assert [record["project"] for record in mined("github:owner/name")] == ["owner/name"]
    subprocess.run(["rm", "-rf", origin.folder], check=True)
    assert len(mined("github:owner/name")) == 1


def test_the_papers_files_are_read(tmp_path):
    record = {
        "Id": "o/n|abc|src/A.cs_3",
        "PrevCodeChunk": "x = x + 1;",
        "UpdatedCodeChunk": "x++;",
        "PrevCodeChunkTokens": ["VAR0"],
        "PrecedingContext": ["int", "x", ";"],
        "SucceedingContext": [],
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(record) + "\n")
    assert [edit[:7] for edit in formats.read(tmp_path / "a.jsonl")] == [
        ("x = x + 1;", "x++;", "csharp", "int x ;", "", "o/n", "abc")
    ]
    (tmp_path / "b.tsv.gz").write_bytes(
        gzip.compress(b'base_sentence\tphrase\tedited_sentence\r\nHe said " no .\tagain\tHe said " no again .\r\n')
    )
    assert [edit[:3] for edit in formats.read(tmp_path / "b.tsv.gz")] == [
        ('He said " no .', 'He said " no again .', "text")
    ]


@pytest.mark.parametrize(
    ("before", "language"),
    [
        ("const a = b => c;", "javascript"),
        ("def f(a):\n    return a", "python"),
        ("int n = (int)x;", "csharp"),
        ("This is a sentence, as they go.", "text"),
    ],
)
def test_a_files_language_is_found(tmp_path, before, language):
    (tmp_path / "a.jsonl").write_text(json.dumps({"Before": before, "After": ""}) + "\n")
    assert [edit.language for edit in formats.read(tmp_path / "a.jsonl")] == [language]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"before": "a"}', "a.jsonl:1: expected the texts"),
        ("a.tsv", "a\tb", "a.tsv:1: expected a sentence"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        list(formats.read(tmp_path / name))
