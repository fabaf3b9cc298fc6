import json

import pytest

from jaxcode.errors import InputError
from jaxcode.synthesis import evaluation, suites, synthesiser
from jaxcode.synthesis.language import parse
from jaxcode.synthesis.suites import Problem
from jaxcode.training.run import Run

NAMES = ["Ada Lovelace", "Alan Turing", "Grace Hopper", "Emmy Noether", "Carl Friedrich Gauss", "Euclid"]
EXAMPLES = [((name,), name.split()[-1]) for name in NAMES]


def write_suite(path):
    examples = [{"inputs": row, "output": output} for row, output in EXAMPLES[:5]]
    path.write_text(json.dumps({"name": "last", "examples": examples}))
    return path


def test_the_protocol():
    problem = Problem.of("last", EXAMPLES[:1] + EXAMPLES)
    assert (problem.shown, problem.hidden) == (EXAMPLES[:4], EXAMPLES[4:])
    assert len(Problem.of("short", EXAMPLES[:3]).shown) == 2
    assert evaluation.judge(problem, parse("GetToken(Word, -1)")) == (True, True, 1, 0, 0)
    assert evaluation.judge(problem, parse("GetToken(Word, 2)")) == (True, False, 0, 0.5, 0.5)
    assert evaluation.judge(problem, None) == (False, False, 0, 0, 1)
    assert sum(a != b for a, b in zip(problem.with_noise(2).shown, problem.shown, strict=True)) == 2


def test_suites_are_read_in_both_formats(tmp_path):
    (tmp_path / "Task").mkdir()
    spec = [{"Input": [None], "Output": "a"}, {"Input": ["x"], "Output": None}, {"Input": ["y"], "Output": "b"}]
    (tmp_path / "Task" / "spec.json").write_text(json.dumps({"Examples": spec}), encoding="utf-8-sig")
    write_suite(tmp_path / "mine.jsonl")
    found = suites.read(tmp_path)
    assert found["prose"] == [Problem("Task", [(("",), "a")], [(("y",), "b")])] and len(found["mine"]) == 1
    (tmp_path / "mine.jsonl").write_text('{"examples": [{"inputs": "a", "output": "b"}]}')
    with pytest.raises(InputError, match=r"mine.jsonl:1: each example"):
        suites.read(tmp_path)


def test_tiny_trains_on_eight_devices_and_reports(jaxcode, tmp_path):
    suite = write_suite(tmp_path / "mine.jsonl")
    assert (
        jaxcode("train", "synthesis/tiny", "--workdir", tmp_path / "run", f"--config.evaluation.suites={suite}")[0] == 0
    )
    run = Run(tmp_path / "run")
    assert run.metrics()[-1]["loss"] < 0.7 * run.metrics()[0]["loss"]
    assert {"synthetic", "mine", "mine, by examples shown", "mine, by noisy characters"} <= set(run.evaluation().scores)
    assert 'alt="mine, by examples shown"' in (tmp_path / "run" / "report.html").read_text()
    assert jaxcode("report", run.folder, run.folder / ".." / "run", "-o", tmp_path / "both.html")[0] == 0
    assert "Runs compared" in (tmp_path / "both.html").read_text()


def test_the_shipped_network_solves_alone_and_through_noise():
    network = synthesiser.load()
    clean = [((name,), f"{name.split()[-1]}, {name[0]}.") for name in NAMES[:4]]
    noisy = [*clean[:3], (("Emmy Noether",), "Noethr, E.")]
    programs = [*network.synthesise([clean]), *network.synthesise([noisy], select="nearest")]
    assert [program(("Kurt Gödel",)) for program in programs] == ["Gödel, K."] * 2
    assert network.synthesise([noisy], select="consistent") == [None]
