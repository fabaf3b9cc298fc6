import json
import subprocess
import sys

import pytest

from jaxcode.contrastive import augment

CODE = 'function greet(name) {\n  const word = "naïve café €";\n  return word + name;\n}\n'


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a b.js").write_text(CODE, encoding="utf-8")
    return tmp_path / "a b.js"


def test_it_prints_what_the_library_gives(file, jaxcode):
    assert json.loads(jaxcode("augment", file, "-n", 4, "--seed", 3, "--json")[1]) == augment(CODE, n=4, seed=3)
    assert jaxcode("augment", file, "-n", 2)[1].count("// variant") == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_come_back(file, encoding):
    file.write_bytes(CODE.replace("\n", "\r\n").encode(encoding))
    done = subprocess.run(
        [sys.executable, "-m", "jaxcode", "augment", file, "--transforms=rename"], capture_output=True
    )
    assert done.stdout == augment(CODE, n=1, transforms=["rename"])[0].replace("\n", "\r\n").encode(encoding)


def test_subword_regularisation_cuts_the_same_text_otherwise(file, jaxcode):
    shown = json.loads(jaxcode("augment", file, "-n", 5, "--transforms", "subwords", "--subwords", "--json")[1])
    assert len(set(shown)) > 2 and len({text.replace(" ", "") for text in shown}) == 1


def test_bad_files(file, refused):
    file.write_text("let a = 1;\nlet = = 2;\n")
    assert refused("augment", file).startswith(f"jaxcode: {file}: line 2:")
    file.write_bytes(bytes(range(256)))
    assert "not a text file" in refused("augment", file)
    assert "--language" in refused("augment", file.rename(file.with_suffix(".txt")))
    assert "does not exist" in refused("augment", file)


def test_help_does_not_import_jax():
    script = "import sys; from jaxcode.cli import main; main(['train', '--help']); sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
