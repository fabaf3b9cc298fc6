"""The README's first command, as it is."""

import os
import subprocess
import sys

from jaxcode.training.run import Run


def test_quickstart_learns_without_node_and_names_its_report(tmp_path):
    environment = os.environ | {"PATH": "", "JAX_NUM_CPU_DEVICES": "1", "JAX_DISABLE_MOST_OPTIMIZATIONS": "0"}
    command = [sys.executable, "-m", "jaxcode", "train", "quickstart"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / done.stdout.removeprefix("Report: ").strip()).name == "report.html"
    for run in Run.find(tmp_path / "runs" / "quickstart"):
        losses = [record["loss"] for record in run.metrics()]
        assert losses[-1] <= 0.8 * max(losses)
