import codecs
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jaxcode import edits
from jaxcode.edits.repeating import tree

CODE, FIXED = "// é\nf(Math.pow(a + 1, 2));\n", "// é\nf((a + 1) ** 2);\n"
SHOW = ("--before", "before.js", "--after", "after.js")


@pytest.fixture
def project(history, monkeypatch):
    history.commit({"before.js": "y = Math.pow(a, b);\n", "after.js": "y = a ** b;\n", "src/a b.js": CODE})
    monkeypatch.chdir(history.folder)
    return history


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "jaxcode", *arguments], capture_output=True, check=False)


def test_the_diff_applies_to_files_however_they_were_saved(project):
    ways = {
        "crlf.js": lambda text: text.replace("\n", "\r\n").encode(),
        "bom.ts": lambda text: text.encode("utf-8-sig"),
        "windows.mjs": lambda text: text.encode("cp1252"),
        "wide.js": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "cut.js": lambda text: text.rstrip().encode(),
        "large.js": lambda text: (text + "g(1);\n" * 200_000).encode(),
    }
    untouched = {"node_modules/x.js": CODE, "ignored.js": CODE, "x.min.js": CODE, "binary.js": b"\0\1\2\xff" * 99}
    project.commit({name: save(CODE) for name, save in ways.items()} | untouched | {".gitignore": "ignored.js"})
    done = run("edits", "apply", *SHOW, ".", "--check")
    assert done.returncode == 1 and b"Math.pow($A, $B)  =>  $A ** $B" in done.stderr
    assert project.git("status", "--porcelain") == ""
    subprocess.run(["git", "apply"], input=done.stdout, check=True)
    assert {name: Path(name).read_bytes() for name in ways} == {name: save(FIXED) for name, save in ways.items()}
    assert len(project.git("status", "--porcelain").splitlines()) == len(ways) + 1


def test_write_keeps_the_mode_and_then_there_is_nothing_to_do(project, jaxcode):
    (path := Path("src/a b.js")).chmod(0o751)
    assert jaxcode("edits", "apply", *SHOW, "src", path, "--write")[0] == 0
    assert (path.read_text(), path.stat().st_mode & 0o777, os.listdir("src")) == (FIXED, 0o751, ["a b.js"])  # noqa: PTH208
    assert jaxcode("edits", "apply", *SHOW, ".", "--check")[:2] == (0, "")


def test_a_file_that_changed_meanwhile_is_not_written(project, jaxcode, monkeypatch):
    replace = tree.replace
    monkeypatch.setattr(tree, "replace", lambda *given: Path("src/a b.js").write_text("mine") and replace(*given))
    code, _, err = jaxcode("edits", "apply", *SHOW, "src", "--write")
    assert (code, Path("src/a b.js").read_text()) == (2, "mine") and "changed meanwhile" in err


def test_a_staged_or_committed_edit_is_repeated_with_its_import(project, jaxcode):
    project.commit(
        {"one.js": "old(1);\nold(2);\n", "lib/two.js": "old(3);\n", "notes.md": "We utilize it. Utilize more.\n"}
    )
    Path("one.js").write_text("import { fresh } from './util.js';\nfresh(1);\nold(2);\n")
    Path("notes.md").write_text("We use it. Utilize more.\n")
    project.git("add", "-A")
    staged = jaxcode("edits", "apply", "--staged")[1]
    project.commit({})
    assert jaxcode("edits", "apply", "--commit", "HEAD", "--save", "rule.json")[1] == staged
    assert jaxcode("edits", "apply", "--rule", "rule.json", ".", "--write")[1] == staged
    assert Path("one.js").read_text() == "import { fresh } from './util.js';\nfresh(1);\nfresh(2);\n"
    assert Path("lib/two.js").read_text() == "import { fresh } from '../util.js';\nfresh(3);\n"
    assert Path("notes.md").read_text() == "We use it. Use more.\n"


def test_it_asks_place_by_place(project, jaxcode, monkeypatch):
    Path("many.js").write_text("".join(f"Math.pow({n}, x);\n" for n in range(4)))
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\nn\ny\nq\n"))
    assert jaxcode("edits", "apply", *SHOW, "many.js", "-i", "--write")[0] == 0
    assert Path("many.js").read_text() == "0 ** x;\nMath.pow(1, x);\n2 ** x;\nMath.pow(3, x);\n"


def test_bad_usage_gets_one_line(project, refused, jaxcode):
    Path("a.py").write_text("x = 1\n")
    assert "no edit" in refused("edits", "apply", "--before", "after.js", "--after", "after.js", ".")
    assert "needs one --after" in refused("edits", "apply", "--before", "before.js", ".")
    assert "contradicts" in refused("edits", "apply", *SHOW, "--leave", "before.js", ".")
    assert "language of the examples" in refused("edits", "apply", *SHOW, "a.py")
    assert "not a commit" in refused("edits", "apply", "--commit", "--output=x")
    assert "not JSON" in refused("edits", "apply", "--rule", "a.py", ".")
    assert jaxcode("edits", "apply", "--staged")[0] == 1


def test_the_network_finds_a_form_that_the_rule_lacks():
    pair, code = ("var a = 1;", "let a = 1;"), "for (var k in o) {\n  var b = f(k); // var\n}\n"
    assert edits.learn([pair], network=False).apply(code) == "for (var k in o) {\n  let b = f(k); // var\n}\n"
    assert edits.learn([pair]).apply(code) == "for (let k in o) {\n  let b = f(k); // var\n}\n"


@pytest.fixture
def habits(project):
    """Two edits that recur, each with one place left, and one that was made only once."""
    lines = [
        f"total{n} = parse({name}.substr({n}));\nif (found{n}) check(assert.equal({name}, true));\n"
        for n, name in enumerate(["a", "b.c", "d()", "e", "f"])
    ]
    project.commit({f"m{n}.js": text + "once(1);\n" for n, text in enumerate(lines)})
    for n, text in enumerate(lines[:4]):
        project.commit({f"m{n}.js": (text := text.replace("substr", "slice")) + "once(1);\n"})
        project.commit(
            {
                f"m{n}.js": text.replace("equal", "ok").replace(", true", "")
                + "once(1);\n" * (n > 0)
                + "twice('</script><b>');\n" * (n == 0)
            }
        )
    return project


def test_cluster_finds_the_habits_of_a_history_or_a_file(habits, jaxcode):
    groups = json.loads(jaxcode("edits", "cluster", ".", "--json")[1])["groups"]
    assert [(group["rule"], len(group["commits"])) for group in groups if "substr" in group["rule"]] == [
        ("$A.substr($$$B)  =>  $A.slice($$$B)", 4)
    ]
    jaxcode("edits", "mine", ".", "-o", "mined.jsonl")
    assert "4 edits in 4 commits:  $A.substr" in jaxcode("edits", "cluster", "mined.jsonl")[1]


def test_the_map_can_be_explored_in_a_browser(habits, jaxcode, browse, tmp_path):
    jaxcode("edits", "cluster", ".", "--html", page := tmp_path / "map.html")
    probe = """const last = points.at(-1);
        last.dispatchEvent(new Event("pointerover")); last.dispatchEvent(new Event("click"));
        map.dispatchEvent(new WheelEvent("wheel", {deltaY: -300}));
        document.title = [groups.findIndex((g) => g.open) == last.dataset.group, view.width < 100,
            document.querySelector("#edit .before").textContent == last.dataset.before].join()"""
    assert "<title>true,true,true</title>" in browse(page, probe)


def test_suggest_proposes_what_is_left_with_its_commits(habits, jaxcode):
    found = json.loads(jaxcode("edits", "suggest", ".", "--json")[1])["suggestions"]
    assert sorted((each["path"], each["start_line"], each["after"]) for each in found) == [
        ("m4.js", 1, "total4 = parse(f.slice(4));"),
        ("m4.js", 2, "if (found4) check(assert.ok(f));"),
    ]
    assert all(set(each["commits"]) < set(habits.git("rev-list", "HEAD").split()) for each in found)
    assert len(json.loads(jaxcode("edits", "suggest", ".", "--sarif")[1])["runs"][0]["results"]) == 2
    assert jaxcode("edits", "suggest", ".", "m0.js")[1] == ""
    subprocess.run(["git", "apply"], input=jaxcode("edits", "suggest", ".", "--diff")[1], text=True, check=True)
    assert "f.slice(4)" in Path("m4.js").read_text()
