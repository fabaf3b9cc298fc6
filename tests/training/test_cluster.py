"""Real processes on loopback."""

import os
import runpy
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from jaxcode import builders
from jaxcode.training import config as configs
from jaxcode.training.run import Run

QUICK = {"log_every_steps": 1, "checkpoint_every_steps": 3, "eval_every_steps": 0, "parts": 4}
SYSTEMS = {
    "contrastive": {"objective.contrast": "momentum", "eval_functions": 20, "mesh.fsdp": 2},
    "edits": {"evaluation.edits": 1},
    "synthesis": {"evaluation.tasks": 1, "evaluation.beams": "1,", "evaluation.noise": "()"},
}


def settings(system, **changes):
    section = "synthetic" if system == "edits" else "data"
    path = builders.build_for(configs.load(f"{system}/tiny")[section])
    return [
        f"--config.{key}={value}"
        for key, value in (QUICK | SYSTEMS[system] | {f"{section}.path": path} | changes).items()
    ]


@pytest.fixture
def start(tmp_path):
    started = []

    def processes(count, devices, *arguments, own=lambda number: ()):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            peers = [f"--coordinator=127.0.0.1:{free.getsockname()[1]}", f"--processes={count}"]
        for number in range(count):
            with (log := tmp_path / f"{len(started)}.log").open("w") as out:
                command = [
                    sys.executable,
                    "-m",
                    "jaxcode",
                    *arguments,
                    *own(number),
                    *[*peers, f"--process={number}"] * (count > 1),
                ]
                started.append(
                    subprocess.Popen(
                        command, env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)}, stdout=out, stderr=out
                    )
                )
                started[-1].log = log
        return started[-count:]

    yield processes
    for process in started:
        process.kill()
        process.wait()


def ended(processes, code):
    codes, logs = [process.wait(300) for process in processes], [process.log.read_text() for process in processes]
    assert codes == [code] * len(processes) and "Traceback" not in "".join(logs), logs
    return logs


def until_saved(processes, folder, step):
    while Run(folder).saved_step() < step:
        assert all(process.poll() is None for process in processes), [each.log.read_text() for each in processes]
        time.sleep(0.02)


def losses(folder):
    return [(record["step"], record["loss"]) for record in Run(folder).metrics()]


@pytest.mark.parametrize("system", ["edits", "synthesis"])  # the code encoder is in the next test
def test_two_processes_give_the_losses_and_scores_of_one(system, start, tmp_path):
    for name, count in (("one", 1), ("two", 2)):
        ended(
            start(
                count, 2 // count, "train", f"{system}/tiny", "--workdir", tmp_path / name, *settings(system, steps=5)
            ),
            0,
        )
    np.testing.assert_allclose(losses(tmp_path / "two"), losses(tmp_path / "one"), rtol=2e-4)
    one, two = (Run(tmp_path / name) for name in ("one", "two"))
    assert two.metrics()[-1]["validation/score"] == pytest.approx(one.metrics()[-1]["validation/score"], rel=0.02)
    assert two.evaluation().counts == one.evaluation().counts and len(list(two.folder.glob("events*"))) == 1


def test_a_run_survives_a_termination_a_dead_peer_and_other_counts_of_processes(start, tmp_path):
    def launch(count, folder, *more):
        return start(
            count,
            4 // count,
            "train",
            "contrastive/tiny",
            "--workdir",
            folder,
            *settings("contrastive", steps=10**6),
            *more,
        )

    run, alone = tmp_path / "run", tmp_path / "alone"
    until_saved(processes := launch(4, run, "--config.mesh.slices=2"), run, 3)
    processes[2].send_signal(signal.SIGTERM)
    log, stopped = ended(processes, 143)[0], Run(run).saved_step()
    assert f"stopped at step {stopped}," in log
    assert losses(run)[-1][0] == stopped

    until_saved(processes := launch(2, run), run, stopped + 3)
    processes[1].kill()
    assert processes[0].wait(200) != 0

    until_saved(processes := launch(1, alone), alone, len(losses(run)))
    processes[0].send_signal(signal.SIGTERM)
    ended(processes, 143)
    assert losses(alone)[-1][0] == Run(alone).saved_step()
    np.testing.assert_allclose(losses(run), losses(alone)[: len(losses(run))], rtol=1e-3)


def test_processes_that_disagree_all_say_so(start, tmp_path):
    processes = start(
        2, 1, "train", "contrastive/tiny", *settings("contrastive"), own=lambda n: ["--workdir", tmp_path / str(n)]
    )
    assert all("don't have the same folder" in log for log in ended(processes, 2))


def test_a_short_soak(tmp_path, monkeypatch):
    monkeypatch.setenv("JAX_NUM_CPU_DEVICES", "1")
    soak = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "soak.py"))["soak"]
    more = [each for each in settings("contrastive") if "data.path" in each or "eval_functions" in each]
    assert soak("contrastive/tiny", tmp_path, 1, more)["kills"] == 1
