"""Real minifiers, through node. Run `npm install` first."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path


def minify(minifier: str, programs: Sequence[tuple[str, str]], passes: int = 1) -> tuple[list[str | None], float]:
    """Each (code, language) minified, or None if it was refused; and the seconds of the fastest pass."""
    command = ["node", Path(__file__).with_name("minify.js"), minifier, str(passes)]
    done = subprocess.run(command, input=json.dumps(programs), capture_output=True, encoding="utf-8", check=True)
    result = json.loads(done.stdout)
    return result["codes"], result["seconds"]
