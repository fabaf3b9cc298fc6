import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["JAX_NUM_CPU_DEVICES"] = "8"
# Tests spend most of their time compiling, and all their processes compile much the same.
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"
os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.1"
ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--shared", type=Path, default=ROOT.parent / "shared", help="the folder of evaluation data")
    parser.addoption("--stdlib-variants", type=int, default=1, help="variants of each standard-library module to test")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Keeps tests out of the user's cache."""
    import jax

    folder, base = tmp_path_factory.mktemp("cache"), tmp_path_factory.getbasetemp()
    compiled = str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "compiled")
    os.environ.update(JAXCODE_CACHE=str(folder), JAX_COMPILATION_CACHE_DIR=compiled)
    jax.config.update("jax_compilation_cache_dir", compiled)
    return folder


@pytest.fixture
def jaxcode(capsys):
    """Runs the command in this process. Gives its exit code, output and errors."""
    from jaxcode.cli import main

    def run(*arguments):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def refused(jaxcode):
    """Runs a command that must fail as bad input does. Gives its one line."""

    def run(*arguments):
        code, out, err = jaxcode(*arguments)
        assert (code, out) == (2, "")
        assert "Traceback" not in err
        return err.splitlines()[-1]

    return run


@pytest.fixture(scope="session")
def tiny(cache):
    """Gives the tiny config, with changes, on data that is built once."""
    from jaxcode import builders
    from jaxcode.training import config as configs

    config = configs.load("contrastive/tiny")
    config.data.path = str(builders.build_for(config.data))
    return lambda **changes: configs.override(config, {key.replace("__", "."): changes[key] for key in changes})


@pytest.fixture(scope="session")
def trained(cache, tmp_path_factory):
    """The folder of a finished `contrastive/tiny`."""
    from jaxcode.cli import main

    folder = tmp_path_factory.mktemp("a run é")
    assert main(["train", "contrastive/tiny", "--workdir", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def shared(request):
    folder = request.config.getoption("--shared")
    if not (folder / "data").is_dir():
        pytest.skip("needs the evaluation data: pass --shared DIR")
    return folder


@pytest.fixture(scope="session")
def node():
    """Runs a script of `tests/node` on a JSON value, and returns the one it prints."""

    def run(script, value, needs=()):
        if not shutil.which("node"):
            pytest.skip("needs node")
        for package in needs:
            if not (ROOT / "node_modules" / package).is_dir():
                pytest.skip(f"needs {package}: run `npm install`")
        command = ["node", ROOT / "tests" / "node" / script]
        done = subprocess.run(command, input=json.dumps(value), capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def browse(tmp_path):
    """Opens a page in Chromium with a script added, and gives the page as it then is."""

    def run(page, script):
        if not shutil.which("chromium"):
            pytest.skip("needs chromium")
        (probed := tmp_path / "probed.html").write_text(f"{page.read_text()}<script>{script}</script>")
        quiet = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --no-proxy-server".split()
        quiet += ["--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0)]
        command = ["chromium", *quiet, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", probed.as_uri()]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout

    return run


class History:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        names = {f"GIT_{who}_{what}": "a@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        environment = os.environ | names | {"GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.run(
            ["git", *map(str, arguments)], cwd=self.folder, env=environment, capture_output=True, text=True, check=True
        ).stdout.strip()

    def commit(self, files, subject="change"):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "a repo é")


@pytest.fixture
def histories(tmp_path):
    return lambda name: History(tmp_path / name)
