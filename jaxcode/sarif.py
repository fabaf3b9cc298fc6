"""Findings in the format that code scanning reads."""

import importlib.metadata
import urllib.parse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def location(name: str, start_line: int, end_line: int) -> dict[str, Any]:
    path = Path(name)
    if path.is_absolute() and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    uri = path.as_uri() if path.is_absolute() else urllib.parse.quote(path.as_posix())
    region = {"startLine": start_line, "endLine": end_line}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def log(rules: Mapping[str, str], results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """`rules` describes each `ruleId` of the results."""
    described = [{"id": id, "shortDescription": {"text": text}} for id, text in rules.items()]
    tool = {"driver": {"name": "jaxcode", "version": importlib.metadata.version("jaxcode"), "rules": described}}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [{"tool": tool, "results": list(results)}]}
