"""ESLint's fixers, and those of its plugin unicorn. They run under node, and only parse the code that they fix."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from jaxcode.errors import InputError
from jaxcode.sources import npm

COMMAND = "node"
PACKAGES = ("eslint@9.39.5", "eslint-plugin-unicorn@56.0.1")
FIXERS = """arrow-body-style no-else-return no-extra-boolean-cast no-lonely-if no-undef-init no-unneeded-ternary
    prefer-const prefer-exponentiation-operator prefer-object-has-own prefer-object-spread yoda
    unicorn/catch-error-name unicorn/no-array-for-each unicorn/no-instanceof-array unicorn/no-typeof-undefined
    unicorn/no-useless-undefined unicorn/prefer-includes unicorn/prefer-number-properties
    unicorn/prefer-optional-catch-binding unicorn/prefer-reflect-apply unicorn/prefer-regexp-test
    unicorn/prefer-string-slice unicorn/prefer-ternary unicorn/prefer-type-error unicorn/throw-new-error""".split()


def fix(texts: Sequence[str], fixers: Sequence[str]) -> tuple[Sequence[str], list[dict[str, str]]]:
    """The texts, and for each what every fixer that changes it makes of it."""
    command = [COMMAND, str(Path(__file__).with_suffix(".js")), str(npm.install(PACKAGES))]
    given = json.dumps({"texts": texts, "fixers": fixers})
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise InputError(f"ESLint failed: {done.stderr.strip().splitlines()[-1]}")
    return texts, json.loads(done.stdout)
