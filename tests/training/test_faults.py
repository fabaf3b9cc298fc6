"""Damage, full disks, sweeps that fail in part, and buckets."""

import json
import resource
import shutil
import signal

import pytest
from etils import epath

from jaxcode import contrastive, storage
from jaxcode.errors import InputError
from jaxcode.training import loop
from jaxcode.training.run import Run


@pytest.fixture
def train(jaxcode, tiny):
    def run(folder, *more, config="contrastive/tiny", steps=4):
        changes = {
            "steps": steps,
            "checkpoint_every_steps": 2,
            "log_every_steps": 1,
            "eval_functions": 10,
            "mesh.data": 1,
        }
        settings = [f"--config.{key}={value}" for key, value in (changes | {"data.path": tiny().data.path}).items()]
        return jaxcode("train", config, "--workdir", folder, *settings, *more)

    return run


def losses(folder):
    return [(record["step"], record["loss"]) for record in Run(folder).metrics()]


def largest(folder):
    return max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)


def flip(folder):
    data = bytearray(largest(folder).read_bytes())
    data[len(data) // 2] ^= 4
    largest(folder).write_bytes(data)


def test_a_damaged_newest_checkpoint_is_set_aside(train, tmp_path):
    whole = tmp_path / "whole"
    assert train(whole)[0] == 0
    damages = {
        "flipped": flip,
        "lost": lambda folder: largest(folder).unlink(),
        "unlisted": lambda folder: (folder / "_CHECKPOINT_METADATA").write_text('{"item'),
    }
    for name, damage in damages.items():
        damage(shutil.copytree(whole, tmp_path / name) / "checkpoints" / "4")
        code, _, err = train(tmp_path / name)
        assert code == 0 and "step 4 is damaged" in err and "Resuming from step 2" in err, name
        assert losses(tmp_path / name) == losses(whole) and list((tmp_path / name).glob("checkpoints/damaged-4-*"))
    for step in "24":
        flip(whole / "checkpoints" / step)
    code, _, err = train(whole)
    assert code == 2 and "no checkpoint can be read" in err and Run(whole).saved_step() == 4


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # of writes that Orbax abandons
def test_a_full_disk_is_an_error_that_loses_nothing(train, tmp_path, monkeypatch):
    limits, add = resource.getrlimit(resource.RLIMIT_FSIZE), loop.Meter.add

    def fill(self, step, metrics):
        while step == 3 and not Run(tmp_path).saved_step():
            pass
        if step == 3:
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
        add(self, step, metrics)

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with monkeypatch.context() as patch:
        patch.setattr(loop.Meter, "add", fill)
        try:
            code, _, err = train(tmp_path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 2 and "couldn't save" in err.splitlines()[-1] and Run(tmp_path).saved_step() == 2
    assert train(tmp_path)[0] == 0 and [step for step, _ in losses(tmp_path)] == [1, 2, 3, 4]


def test_a_sweep_is_shared_out_and_outlives_a_failure(train, jaxcode, tmp_path):
    (config := tmp_path / "sweep.py").write_text(
        "from jaxcode.training.config import load\n"
        "def get_config(): return load('contrastive/tiny')\n"
        "def sweep(): return [{'init_from': 'nowhere'}, {'log_every_steps': 2}, {'log_every_steps': 3}]\n"
    )
    assert len(jaxcode("train", config, "--list")[1].splitlines()) == 3
    code, _, err = train(runs := tmp_path / "runs", "--worker", "0/2", config=config)
    assert code == 2 and "point 0-init_from=nowhere: nowhere: not an export" in err
    assert [path.parent.name[0] for path in runs.glob("*/export")] == ["2"]
    assert train(runs, "--worker", "1/2", config=config)[0] == 0
    assert all(name in (runs / "report.html").read_text() for name in ("1-log_every_steps", "2-log_every_steps"))
    stamp = (weights := next(runs.glob("2-*/export/weights*"))).stat().st_mtime_ns
    assert "finished already" in train(runs, "--point", "2", config=config)[2] and weights.stat().st_mtime_ns == stamp


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """A folder stands in for Google's storage, behind the same path layer."""
    monkeypatch.setenv("JAXCODE_CACHE", str(tmp_path / "cache"))
    home = storage.home
    monkeypatch.setattr(storage, "home", lambda path: epath.Path(str(home(path)).replace("gs:/", str(tmp_path / "gs"))))
    (tmp_path / "gs" / "b").mkdir(parents=True)
    return tmp_path / "gs" / "b"


def test_a_run_its_data_and_its_export_live_in_a_bucket(train, jaxcode, tiny, bucket, tmp_path):
    shutil.copytree(tiny().data.path, bucket / "data")
    assert train("gs://b/run", "--config.data.path=gs://b/data", steps=2)[1] == "Report: gs://b/run/report.html\n"
    shutil.rmtree(tmp_path / "cache")  # as on a new machine
    assert "Resuming from step 2" in train("gs://b/run", "--config.data.path=gs://b/data")[2]
    assert [step for step, _ in losses(bucket / "run")] == [1, 2, 3, 4] and (bucket / "run" / "report.html").exists()
    assert jaxcode("export", "gs://b/run", "gs://b/model", "--int8")[:2] == (0, "gs://b/model\n")
    shutil.rmtree(tmp_path / "cache")
    assert contrastive.embed(["function f() {}"], model="gs://b/model").shape[0] == 1
    assert json.loads((bucket / "model" / "card.json").read_text())["steps"] == 4
    with pytest.raises(InputError, match="not an export"):
        contrastive.embed(["function f() {}"], model="gs://b/nothing")


def test_in_a_bucket_the_older_of_two_trainers_stops(bucket):
    with (run := Run(storage.local("gs://b/run"))).claim():
        run.publish()
        (bucket / "run" / ".owner").write_text("another")
        with pytest.raises(OSError, match="taken this run over"):
            run.publish()
