import os
import subprocess
from pathlib import Path


def test_detached_passes_its_arguments_whole(tmp_path):
    os.mkfifo(pipe := tmp_path / "arguments")
    (tmp_path / "jaxcode").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > "{pipe}"\n')
    (tmp_path / "jaxcode").chmod(0o755)
    script = Path(__file__).parents[1] / "launch" / "detached.sh"
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    subprocess.run([script, "quickstart", tmp_path / "a run", "--config.init_from=$x y"], env=environment, check=True)
    expected = ["train", "quickstart", "--workdir", str(tmp_path / "a run"), "--config.init_from=$x y"]
    assert pipe.read_text().splitlines() == expected
