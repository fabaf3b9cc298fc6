"""Roslyn's fixers, through `dotnet format`. Only the text of the sources goes into its project, so none of it runs."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from jaxcode import progress
from jaxcode.errors import InputError

COMMAND = "dotnet"
FIXERS = {
    "IDE0004": "needless cast",
    "IDE0007": "var",
    "IDE0011": "braces",
    "IDE0022": "expression body",
    "IDE0031": "null propagation",
    "IDE0034": "default literal",
    "IDE0047": "needless parentheses",
    "IDE0054": "compound assignment, and x = x + 1",
    "IDE0056": "index from the end",
    "IDE0057": "range",
    "IDE0074": "coalescing assignment",
    "IDE0090": "new()",
    "CA1860": "Count for Any()",
    "CA2007": "ConfigureAwait",
}
_PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework><NuGetAudit>false</NuGetAudit>
</PropertyGroup></Project>"""
_NO_FEEDS = "<configuration><packageSources><clear/></packageSources></configuration>"
_STYLE = """root = true
[*.cs]
csharp_style_var_for_built_in_types = true
csharp_style_var_when_type_is_apparent = true
csharp_style_var_elsewhere = true
csharp_style_expression_bodied_methods = true
"""
_QUIET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "MSBUILDDISABLENODEREUSE": "1",
}
_INCREMENT = re.compile(r"^(\s*)([\w.]+)([+-])\3;", re.MULTILINE)


def is_fixer(name: str) -> bool:
    return bool(re.fullmatch(r"(IDE|CA)\d{4}", name))


def fix(texts: Sequence[str], fixers: Sequence[str]) -> tuple[Sequence[str], list[dict[str, str]]]:
    """As `eslint.fix`. Real code hardly has `x = x + 1;`, so each `x++;` is first written out for the fixer to find."""
    texts = [_INCREMENT.sub(r"\1\2 = \2 \3 1;", text.replace("\r\n", "\n")) for text in texts]
    fixed: list[dict[str, str]] = [{} for _ in texts]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "fixed.csproj").write_text(_PROJECT)
        (folder / "nuget.config").write_text(_NO_FEEDS)
        for name in progress.bar(fixers, "Fixing", "fixers"):
            (folder / ".editorconfig").write_text(f"{_STYLE}dotnet_diagnostic.{name}.severity = warning\n")
            for number, text in enumerate(texts):
                (folder / f"{number}.cs").write_bytes(text.encode(errors="replace"))
            command = [COMMAND, "format", "style" if name.startswith("IDE") else "analyzers", "--diagnostics", name]
            done = subprocess.run(
                command, cwd=folder, env=os.environ | _QUIET, capture_output=True, text=True, check=False
            )
            if done.returncode:
                raise InputError(
                    f"dotnet format failed on {name}: {(done.stderr + done.stdout).strip().splitlines()[0]}"
                )
            for number, text in enumerate(texts):
                if (new := (folder / f"{number}.cs").read_text(encoding="utf-8-sig")) != text:
                    fixed[number][name] = new
    return texts, fixed
