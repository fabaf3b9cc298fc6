"""Files of edits: JSON Lines of `before` and `after`, the paper's JSON Lines, and WikiAtomicEdits' TSV."""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jaxcode import files
from jaxcode.edits.edit import Edit
from jaxcode.edits.snippets import Snippet
from jaxcode.errors import InputError
from jaxcode.syntax import languages

_PAPER = {
    "before": ("prevcodechunk", "prevcodechunktokens"),
    "after": ("updatedcodechunk", "updatedcodechunktokens"),
    "preceding": ("precedingcontext",),
    "succeeding": ("succeedingcontext",),
    "project": ("package",),
}
_SAMPLE = 40  # edits whose language is guessed together


def line_of(edit: Edit) -> bytes:
    return json.dumps({key: value for key, value in edit._asdict().items() if value or key == "after"}).encode() + b"\n"


def read(path: Path) -> Iterator[Edit]:
    return (edit for _, edit in read_with_splits(path))


def read_with_splits(path: Path) -> Iterator[tuple[str, Edit]]:
    """Each edit, with the split that its record names, if any."""
    if not path.is_file():
        raise InputError(f"{path}: not a git repository or a file of edits")
    if path.name.lower().endswith((".tsv", ".tsv.gz")):
        yield from (("", edit) for edit in _atomic_edits(path))
        return
    found = (_of_record(record, f"{path}:{number}") for number, record in files.read_json_lines(path))
    first = list(itertools.islice(found, _SAMPLE))
    language = guess_language([edit.before for _, edit in first])
    for split, edit in itertools.chain(first, found):
        yield split, edit._replace(language=edit.language or language, project=edit.project or path.name)


def guess_language(texts: Sequence[str]) -> str:
    """The one in which the most parse, if that is over half; or else "text"."""
    names = [name for name in languages.SYNTAXES if name != "text"]
    counts = {name: sum(Snippet(text, name).sound for text in texts) for name in names}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] > len(texts) else "text"


def _of_record(record: dict[str, Any], where: str) -> tuple[str, Edit]:
    record, fields = {key.strip().lower(): value for key, value in record.items()}, {}
    for field in Edit._fields:
        value = next((record[key] for key in (field, *_PAPER.get(field, ())) if record.get(key) is not None), None)
        if isinstance(value, list) and all(isinstance(token, str) for token in value):
            value = " ".join(value)
        if field in ("before", "after") and not isinstance(value, str):
            raise InputError(f'{where}: expected the texts "before" and "after", or the paper\'s fields')
        fields[field] = ("" if value is None else str(value)).encode(errors="replace").decode()
    if record.keys() & set(_PAPER["before"]):  # the paper's Id is owner/name|commit|path_number
        project, commit, path, *_ = f"{record.get('id', '')}||".split("|")
        fields |= {"language": "csharp", "project": project if commit else "", "commit": commit, "path": path}
    by_path = languages.syntax_of(fields["path"])
    fields["language"] = fields["language"].strip().lower() or (by_path.name if by_path else "")
    if fields["language"] and fields["language"] not in languages.SYNTAXES:
        raise InputError(f"{where}: unknown language {fields['language']!r}")
    return str(record.get("split") or ""), Edit(**fields)


def _atomic_edits(path: Path) -> Iterator[Edit]:
    """The sentence, the phrase that was inserted or deleted, and the new sentence. Nothing is quoted."""
    for count, (number, line) in enumerate(files.read_lines(path)):
        cells = line.rstrip("\t ").split("\t")
        if len(cells) != 3:
            raise InputError(f"{path}:{number}: expected a sentence, a phrase and the new sentence, parted by tabs")
        if count or cells[1].strip().lower() != "phrase":
            yield Edit(cells[0], cells[2], "text", project=path.name)
