from pathlib import Path

import pytest

pytest.importorskip("apache_beam")

SOURCES = ("--source", "python:json", "python:logging")
BUILDS = {
    "flashfill": ("--set", "tasks=300", "--set", "held_out=20", "--set", "language=paper"),
    "code_views": (*SOURCES, "--set", "vocab_size=512", "--set", "max_per_project=40"),
    "synthetic_edits": (*SOURCES, "--set", "rules=30"),
}


@pytest.mark.parametrize("name", BUILDS)
def test_beam_writes_the_files_of_a_local_build(name, jaxcode, tmp_path):
    built = []
    for how in (("--workers", 1), ("--beam", f"--runner=FnApiRunner --temp_location={tmp_path / 'staged'}")):
        code, out, err = jaxcode("data", "build", name, *BUILDS[name], "--data-dir", tmp_path / how[0], *how)
        assert code == 0, err
        built.append(
            {path.name: path.read_bytes() for path in Path(out.strip()).iterdir() if path.name != "dataset_info.json"}
        )
    assert built[0] == built[1] and len(built[0]) > 3 and list((tmp_path / "staged").iterdir()) == []
