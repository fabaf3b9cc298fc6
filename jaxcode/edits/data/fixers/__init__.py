"""Labelled edits by real fixers. Each fixer rewrites whole files, and the miner takes the statements that changed."""

import collections
import itertools
import random
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcode.edits import rows
from jaxcode.edits.data import building, inputs, mining, statements
from jaxcode.edits.data.fixers import eslint, roslyn
from jaxcode.edits.data.settings import Fixed
from jaxcode.edits.edit import UNCHANGED, Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.sources import SourceFile
from jaxcode.syntax import languages

_TOOLS = {"javascript": eslint, "csharp": roslyn}
_LARGEST_FILE, _MOST_A_FILE = 60_000, 3  # so that no one author's habit stands for a fixer


def made(names: Sequence[str], settings: Fixed, skipped: Counter[str]) -> Iterator[building.Made]:
    found = [(file, text) for name in names for file, text in inputs.code(name, skipped) if len(text) <= _LARGEST_FILE]
    rng = random.Random(settings.seed)
    rng.shuffle(found)
    for language, tool in _TOOLS.items():
        own = [(file, text) for file, text in found if file.language == language][: settings.max_files]
        fixers = [name for name in settings.fixers if roslyn.is_fixer(name) == (tool is roslyn)]
        if own and not shutil.which(tool.COMMAND):
            skipped[f"{language} files, whose fixers need the command {tool.COMMAND}"] += len(own)
        elif own and (fixers or not settings.fixers):
            texts, fixed = tool.fix([text for _, text in own], fixers or list(tool.FIXERS))
            by_label = _labelled([file for file, _ in own], texts, fixed, settings)
            for edits in by_label.values():
                rng.shuffle(edits)
            chosen = [edit for label in sorted(by_label) for edit in by_label[label][: settings.per_fixer]]
            yield building.made_of(language, [(rows.hashed(edit.label), [Example(edit)]) for edit in chosen])


def _labelled(
    files: Sequence[SourceFile], texts: Sequence[str], fixed: Sequence[dict[str, str]], settings: Fixed
) -> dict[str, list[Edit]]:
    found: dict[str, dict[int, Edit]] = collections.defaultdict(dict)
    for file, text, versions in zip(files, texts, fixed, strict=True):
        syntax = languages.syntax_named(file.language)
        own = {label: mining.between(text, new, syntax, settings.max_tokens) for label, new in versions.items()}
        if len(found[UNCHANGED]) < 4 * settings.per_fixer:
            forms = ["".join(version.split()) for version in versions.values()]
            whole = "".join(text.split())
            candidates = (
                (code, "".join(code.split())) for code in statements.of_file(text, syntax, 3 * settings.max_tokens)
            )
            clean = (code for code, form in candidates if all(each.count(form) == whole.count(form) for each in forms))
            own[UNCHANGED] = (Edit(code, code, syntax.name) for code in itertools.islice(clean, 5, None, 5))
        for label, edits in own.items():
            for edit in itertools.islice(edits, _MOST_A_FILE):
                labelled = edit._replace(project=file.project, path=file.path, label=label)
                found[label].setdefault(edit.fingerprint(), labelled)
    return {label: list(edits.values()) for label, edits in found.items()}
