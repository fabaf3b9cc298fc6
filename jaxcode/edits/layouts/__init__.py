"""What each encoder reads of an edit, and what each editor reads and writes, as arrays."""

from collections.abc import Callable

from jaxcode.edits.layouts import paper, spans
from jaxcode.edits.layouts.example import Example, Writer
from jaxcode.edits.rows import Laid

ENCODERS: dict[str, Callable[[Example], Laid]] = {
    "script": spans.seed,
    "bag": paper.bag,
    "sequence": paper.aligned,
    "graph": paper.joined_trees,
}
EDITORS: dict[str, Callable[[Example, int], Writer]] = {
    "spans": spans.SpanWriter,
    "sequence": paper.SequenceWriter,
    "tree": paper.TreeWriter,
}
