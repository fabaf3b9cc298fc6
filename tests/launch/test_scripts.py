import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from jaxcode.training.run import Run

LAUNCH = Path(__file__).parents[2] / "launch"
AWKWARD = '--config.init_from=it\'s $HOME; `x` "y"\n*'


class Machine:
    """A folder of programs that stand in for the real ones."""

    def __init__(self, folder):
        self.folder = folder
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            own = {"JAXCODE_COORDINATOR": f"127.0.0.1:{free.getsockname()[1]}", "JAX_NUM_CPU_DEVICES": "1"}
        self.environment = (
            os.environ
            | own
            | {"PATH": f"{folder}:{os.environ['PATH']}", "CLOUD": str(folder), "JAXCODE_POLL_SECONDS": "0.2"}
        )
        self.program("gcloud", f'exec "{sys.executable}" -S "{Path(__file__).with_name("fake_gcloud.py")}" "$@"')
        self.program("uv", f'mkdir -p venv/bin && ln -sf "{folder}/jaxcode" venv/bin/')
        self.program(
            "jaxcode",
            f'printf "%s\\0" "$@" > "{folder}/arguments.new$$" && mv "{folder}/arguments.new$$" "{folder}/arguments"',
        )

    def program(self, name, text):
        (self.folder / name).write_text(f"#!/bin/bash\n{text}\n")
        (self.folder / name).chmod(0o755)

    def start(self, script, *arguments):
        return subprocess.Popen(
            [LAUNCH / script, *arguments],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, script, *arguments):
        process = self.start(script, *arguments)
        out = process.communicate(timeout=100)[0]
        return process.returncode, out

    def arguments(self):
        while not (self.folder / "arguments").exists():
            time.sleep(0.01)
        return (self.folder / "arguments").read_text().split("\0")[:-1]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_detached_passes_its_arguments_whole(machine, tmp_path):
    assert machine.run("detached.sh", "quickstart", tmp_path / "a run", AWKWARD)[0] == 0
    assert machine.arguments() == ["train", "quickstart", "--workdir", str(tmp_path / "a run"), AWKWARD]


@pytest.mark.parametrize("form", ["vm", "queued", "gce"])
def test_each_form_is_created_run_and_deleted(form, machine, tmp_path):
    def tpu(*arguments):
        return machine.run(
            "tpu.sh", "--name", "pod", "--zone", "z", "--type", "v6e-8", "--spot", "--form", form, *arguments
        )

    assert "create pod" in tpu("--dry-run", "watch", "quickstart", "gs://b/r")[1] and not (tmp_path / "calls").exists()
    (config := tmp_path / "my config.py").write_text("mine")
    for step in (["create"], ["setup"], ["smoke", "quickstart"], ["run", config, "gs://b/a run", AWKWARD]):
        (tmp_path / "arguments").unlink(missing_ok=True)
        code, out = tpu(*step)
        assert code == 0 and "may still be billed" in out, out
    assert machine.arguments() == [
        "train",
        "config.py",
        *["--distributed"] * (form != "gce"),
        "--workdir",
        "gs://b/a run",
        AWKWARD,
    ]
    assert (tmp_path / "pod/0/jaxcode-launch/config.py").read_text() == "mine"
    assert tpu("run", "quickstart", "runs/here")[0] == 2
    assert tpu("delete") == (0, "") and not (tmp_path / "pod").exists()


def test_a_run_that_fails_is_not_launched_again_nor_left_billing(machine, tmp_path):
    machine.program("jaxcode", "echo 'jaxcode: no such key' && exit 2")
    code, out = machine.run(
        "tpu.sh", "--name", "pod", "--zone", "z", "--type", "v4-16", "watch", "quickstart", "gs://b/r"
    )
    assert code == 1 and "no such key" in out and not (tmp_path / "pod").exists()


def test_real_workers_train_through_a_preemption(machine, tiny, tmp_path):
    machine.program("jaxcode", f'exec "{sys.executable}" -m jaxcode "$@"')
    run, settings = Run(tmp_path / "run"), [f"--config.data.path={tiny().data.path}", "--config.eval_functions=10"]
    settings += ["--config.steps=20", "--config.log_every_steps=1", "--config.checkpoint_every_steps=2"]
    watch = machine.start(
        "tpu.sh",
        "--name",
        "pod",
        "--zone",
        "z",
        "--type",
        "v5e-8",
        "--spot",
        "watch",
        "contrastive/tiny",
        run.folder,
        *settings,
    )
    try:
        while not run.saved_step():
            assert watch.poll() is None, watch.communicate()[0]
            time.sleep(0.01)
        for pid in tmp_path.glob("pod/*/jaxcode-launch/pid"):
            os.kill(int(pid.read_text()), signal.SIGKILL)
        (tmp_path / "pod" / "state").write_text("PREEMPTED")
        assert run.saved_step() < 20
        out = watch.communicate(timeout=300)[0]
    finally:
        watch.kill()
    assert watch.returncode == 0 and "launching again" in out and "billed" not in out, out
    assert [record["step"] for record in run.metrics()] == list(range(1, 21)) and run.evaluation()
    assert [call for call in (tmp_path / "calls").read_text().split() if call in ("create", "delete")] == [
        "create",
        "delete",
    ] * 2


def test_slurm_jobs_get_their_arguments_and_queue_again(machine, tmp_path):
    machine.environment |= {"JAXCODE_VENV": str(tmp_path), "SLURM_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "2"}
    (tmp_path / "bin").mkdir()
    machine.program("bin/jaxcode", f'if [[ $* == *--list ]]; then seq 3; else "{tmp_path}/jaxcode" "$@"; exit 143; fi')
    machine.program("sbatch", 'while [[ $1 == --* ]]; do echo "$1"; shift; done; "$@" || true')
    machine.program("srun", 'exec "$@"')
    machine.program("scontrol", 'echo "scontrol $*"')
    code, out = machine.run("slurm.sh", "--nodes=2", "--time=5", "sweep", "edits/variants", tmp_path / "a run", AWKWARD)
    assert code == 0 and {"--array=0-2", "--nodes=2", "--time=5", "scontrol requeue 7"} <= set(out.splitlines())
    assert machine.arguments() == [
        "train",
        "edits/variants",
        AWKWARD,
        "--workdir",
        str(tmp_path / "a run"),
        "--distributed",
        "--point",
        "2",
    ]
