"""`train`, `export`, `eval` and `report`, as a user runs them."""

import json
import shutil

import numpy as np
import pytest

from jaxcode import contrastive
from jaxcode.training.run import Run

CODES = ["def f(a):\n    return a + 1", "def g(b):\n    print(b, b)"]


def test_a_run_learns_and_leaves_all_its_files(trained):
    log = Run(trained).metrics()
    assert (log[0]["step"], log[-1]["step"]) == (1, 60)
    assert log[-1]["loss"] < 0.8 * max(record["loss"] for record in log)
    assert all(record["tokens_per_s"] > 0 and record["flop_utilisation"] > 0 for record in log)
    assert [record["step"] for record in log if "validation/score" in record] == [30, 60]
    assert list(trained.glob("events.out.tfevents.*")) and (trained / "checkpoints" / "60").is_dir()
    card = json.loads((trained / "export" / "card.json").read_text())
    assert {"data", "config", "commit", "hardware", "training_seconds"} < set(card)
    scores = card["evaluation"]["scores"]["python"]
    assert scores["model"]["mrr"] > scores["untrained encoder"]["mrr"]
    page = (trained / "report.html").read_text()
    assert "t-SNE" in page and "TF-IDF" in page and "://" not in page


def test_a_finished_run_is_not_trained_again_or_mixed_with_another(trained, tmp_path, jaxcode, refused, monkeypatch):
    shutil.copytree(trained, run := tmp_path / "run")
    monkeypatch.setattr("jaxcode.training.hardware.describe", lambda devices: "another machine")
    command = ("train", "contrastive/tiny", "--workdir", run)
    assert jaxcode(*command)[:2] == (0, f"Report: {run / 'report.html'}\n")
    assert json.loads((run / "export" / "card.json").read_text())["hardware"] == Run(trained).origin()["hardware"]
    assert "model.width=64, not 32" in refused(*command, "--config.model.width", "32")
    assert "other data" in refused(*command, "--config.data.views=3")
    with Run(run).claim():
        assert "another process" in refused(*command)
    assert Run(run).metrics() == Run(trained).metrics() and Run(run).config() == Run(trained).config()


def test_a_folder_of_other_files_is_not_overwritten(trained, tmp_path, refused):
    (tmp_path / "config.json").write_text("mine")
    assert "not a run's" in refused("train", "contrastive/tiny", "--workdir", tmp_path)
    assert "won't be replaced" in refused("export", trained, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_sweep(tmp_path, jaxcode, refused):
    (file := tmp_path / "sweep.py").write_text(
        "from jaxcode.training.config import load\n"
        "def get_config():\n    return load('contrastive/tiny')\n"
        "def sweep():\n    yield {'seed': 1}\n    yield {'seed': 2}\n"
    )
    command = ("train", file, "--workdir", folder := tmp_path / "<b>", "--config.steps=2", "--config.mesh.data=1")
    assert "points 0 to 1" in refused(*command, "--point", 2)
    assert jaxcode(*command, "--point", 1)[0] == 0
    assert [run.folder.name for run in Run.find(folder)] == ["1-seed=2"]
    assert jaxcode(*command)[0] == 0
    assert [run.config()["seed"] for run in Run.find(folder)] == [1, 2]
    assert "<th>seed</th>" in (folder / "report.html").read_text()
    assert "holds a sweep" in refused("export", folder, tmp_path / "out")

    assert jaxcode("report", folder, folder / "0-seed=1", "-o", tmp_path / "both.html")[0] == 0
    assert "&lt;b&gt;" in (page := (tmp_path / "both.html").read_text()) and "<b>" not in page


def test_a_quantised_export_gives_nearly_the_same_vectors(trained, tmp_path, jaxcode):
    assert jaxcode("export", trained, tmp_path / "out", "--int8")[0] == 0
    small, whole = (folder / "weights.safetensors" for folder in (tmp_path / "out", trained / "export"))
    assert small.stat().st_size < 0.4 * whole.stat().st_size
    vectors = [contrastive.embed(CODES, "python", model=folder) for folder in (tmp_path / "out", trained)]
    assert np.sum(vectors[0] * vectors[1], 1).min() > 0.999


def test_eval_repeats_the_card_and_takes_pairs(trained, tmp_path, jaxcode, refused):
    card = json.loads((trained / "export" / "card.json").read_text())
    assert json.loads(jaxcode("eval", trained / "export", "--json")[1]) == card["evaluation"]
    file = tmp_path / "pairs.jsonl"
    for variants, expected in ((CODES, 100), (CODES[::-1], 0)):
        records = [{"code": a, "variant": b, "language": "python"} for a, b in zip(CODES, variants, strict=True)]
        file.write_text("\n".join(map(json.dumps, records)))
        scores = json.loads(jaxcode("eval", trained, "--data", file, "--json")[1])["scores"]["python"]
        assert {method["recall@1"] for method in scores.values()} == {expected}
    file.write_text(file.read_text() + '\n{"code": "x"}')
    assert "pairs.jsonl:3" in refused("eval", trained, "--data", file)


def test_without_its_data_a_model_is_scored_on_unseen_modules(trained, tmp_path, monkeypatch):
    from jaxcode.contrastive import pairs
    from jaxcode.training.export import Export

    exported = Export(trained / "export")
    seen = {code for record in exported.datasets()[0].records("train") for code in record["code"]}
    monkeypatch.setenv("JAXCODE_CACHE", str(tmp_path))
    exported.config.eval_functions = 1000
    found = pairs.find(exported, None)
    assert "standard library" in found.about
    assert len(found.by_language["python"]) > 900 and not seen & {
        code.encode() for code, _ in found.by_language["python"]
    }


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("model.json", '{"format": 99, "config": {}}', "upgrade"),
        ("model.json", "{", "not JSON"),
        ("weights.safetensors", "cut", "damaged"),
        ("tokenizer.json", "{}", "can't be read"),
    ],
)
def test_a_damaged_export(trained, tmp_path, refused, file, text, message):
    shutil.copytree(trained / "export", tmp_path / "model")
    (tmp_path / "model" / file).write_text(text)
    assert message in refused("eval", tmp_path / "model")


def test_bad_usage(refused, tmp_path):
    assert "did you mean 'quickstart'" in refused("train", "quikstart")
    assert "did you mean 'steps'" in refused("train", "quickstart", "--config.step=3")
    assert "--config.KEY" in refused("train", "quickstart", "--steps=3")
    assert "not an export" in refused("eval", tmp_path)
    assert "not the folder of a run" in refused("report", tmp_path)
