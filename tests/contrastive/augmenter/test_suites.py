"""Variants of real programs pass those programs' own tests."""

import gzip
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jaxcode.contrastive import augment

MODULES = """argparse base64 bisect calendar cmd colorsys configparser copy csv difflib fnmatch fractions getopt
    gettext glob graphlib heapq ipaddress mimetypes netrc optparse plistlib pprint quopri reprlib shlex string
    textwrap wave pickletools""".split()


@pytest.mark.parametrize("suite", ["humanevalpack-js.jsonl", "mbxp-js.jsonl.gz"])
def test_javascript_programs_pass_their_tests(suite, shared, node):
    data = (shared / "data" / "code" / suite).read_bytes()
    records = [json.loads(line) for line in (gzip.decompress(data) if suite.endswith("gz") else data).splitlines()]
    cases, distinct = [], 0
    for record in records:
        variants = augment(record["program"], "javascript", n=20)
        distinct += len({"".join(code.split()) for code in variants} - {"".join(record["program"].split())})
        cases += [(record["name"], variant, record["test"]) for variant in variants]
    results = node("run.js", [f"{variant}\n{test}" for _, variant, test in cases], needs=["lodash"])
    broken = [(*case[:2], result["error"]) for case, result in zip(cases, results, strict=True) if result["error"]]
    print(f"{suite}: {len(cases)} variants, {distinct / len(records):.2f} distinct a program, {len(broken)} broken")
    assert broken[:3] == []
    assert distinct / len(records) >= 15


@pytest.mark.parametrize("module", MODULES)
def test_standard_library_module_passes_its_tests(module, tmp_path, request):
    if not importlib.util.find_spec("test") or not importlib.util.find_spec(f"test.test_{module}"):
        pytest.skip("this Python comes without its own tests")
    code = Path(importlib.util.find_spec(module).origin).read_text(encoding="utf-8")
    script = f"import {module} as m, unittest; print(m.__file__); unittest.main('test.test_{module}')"

    def run():
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    for variant in augment(code, "python", n=request.config.getoption("--stdlib-variants"), seed=MODULES.index(module)):
        (tmp_path / f"{module}.py").write_text(variant, encoding="utf-8")
        done = run()
        if done.returncode:
            (tmp_path / f"{module}.py").unlink()
            if run().returncode:
                pytest.skip("the module fails its tests here as it is")
        assert done.returncode == 0, done.stderr[-3000:]
        assert done.stdout.startswith(str(tmp_path.resolve()))
