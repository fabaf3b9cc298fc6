"""The whole statements that a hunk changes.

Parsing every version of every file would take fifty times as long as git does. So a statement's ends are guessed from
indentation and punctuation, and the guess is kept only if both sides then parse by themselves.
"""

import re
from collections.abc import Iterator, Sequence

from jaxcode.edits.edit import Edit
from jaxcode.syntax import languages

CONTEXT = 3  # lines kept on each side
LONGEST = 8  # lines of a statement
_WIDEST = 400
_CHANGES = re.compile(r"(?<![-+])(-+)(\++)")
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_TOKENS = {
    False: re.compile(rf"//.*|/\*(?s:.*?)\*/|({_STRING}|\w+|\S)"),
    True: re.compile(rf"#.*|({_STRING}|\w+|\S)"),
}
_GOES_ON = re.compile(r"[\])}.?:,&|*=<>]|[-+](?![-+])|(?:else|elif|catch|except|finally)\b|\{\s*$")
_PROPERTY = re.compile(r"""(?!default\b)[\w$'"-]+\s*:""")
_LEFT_OPEN = tuple(",([=+-*&|?.\\")
_NOT_CODE = ("//", "/*", "*", "#")
_FORMAT = str.maketrans({"'": '"', ";": None})
_FRAGMENTS = frozenset(["labeled_statement", "statement_block"])


def changed(lines: Sequence[str], syntax: languages.Syntax, most_tokens: int, whole: bool) -> Iterator[Edit]:
    """Each line starts with its mark: a space, - or +. With `whole`, the file ends where the hunk does."""
    marks, done = "".join([line[0] for line in lines]), 0
    for block in _CHANGES.finditer(marks):
        (lo, middle), hi = block.span(1), block.end()
        if lo < done:
            continue
        if middle - lo == hi - middle > 1 and (edits := _line_by_line(lines, lo, middle, syntax, most_tokens)):
            yield from edits
        elif max(middle - lo, hi - middle) <= LONGEST and (ends := _ends(lines, lo, hi, syntax.offside, whole)):
            lo, done = ends
            old = [line[1:] for line in lines[lo:done] if line[0] != "+"]
            new = [line[1:] for line in lines[lo:done] if line[0] != "-"]
            if max(len(old), len(new)) <= LONGEST and (edit := _edit(old, new, syntax, most_tokens)):
                yield _with_context(edit, lines, lo, done)


def _line_by_line(lines: Sequence[str], lo: int, middle: int, syntax: languages.Syntax, most: int) -> list[Edit]:
    """A block of one-line statements that each changed is so many edits."""
    size = middle - lo
    places = range(lo, middle)
    if not all(_starts(lines, place, syntax.offside) for place in places):
        return []
    if any(lines[place].rstrip().endswith((*_LEFT_OPEN, "{", ":")) for place in places):
        return []
    if len({_indent(lines[place]) for place in places}) > 1 or any(
        lines[place][1:].split() == lines[other][1:].split() and other != place + size
        for place in places[:LONGEST]
        for other in range(middle, middle + min(size, LONGEST))
    ):
        return []
    edits = ((place, _edit([lines[place][1:]], [lines[place + size][1:]], syntax, most)) for place in places)
    return [_with_context(edit, lines, place, place + 1) for place, edit in edits if edit]


def _indent(line: str) -> int:
    return len(line) - len(line[1:].lstrip())


def _starts(lines: Sequence[str], place: int, offside: bool) -> bool:
    text = lines[place][1:].lstrip()
    if _GOES_ON.match(text) or (not offside and _PROPERTY.match(text)):
        return False
    for earlier in range(place - 1, -1, -1):
        previous = lines[earlier][1:].strip()
        if previous and not previous.startswith(_NOT_CODE) and lines[earlier][0] != "+":
            return not previous.endswith((*_LEFT_OPEN, "{") if offside else _LEFT_OPEN) or previous[-2:] in "++ --"
    return True


def _ends(lines: Sequence[str], lo: int, hi: int, offside: bool, whole: bool) -> tuple[int, int] | None:
    inner = min((_indent(line) for line in lines[lo:hi] if line[0] == "-" and line[1:].strip()), default=0)
    first = lo
    while lines[lo][0] == "+" or _indent(lines[lo]) > inner or not _starts(lines, lo, offside):
        lo -= 1
        if lo < 0 or first - lo > LONGEST:
            return None
    while lo and lines[lo - 1][0] != " ":  # never a part of an earlier change
        lo -= 1
    outer = _indent(lines[lo])
    for place in range(hi, min(len(lines), lo + 3 * LONGEST)):
        if text := lines[place][1:].lstrip():
            indent = _indent(lines[place])
            goes_on = indent > outer or (indent == outer and _GOES_ON.match(text))
            if not goes_on and not (lines[place][0] != " " and place == hi and lines[place - 1][0] != " "):
                return lo, hi
            hi = place + 1
    return (lo, hi) if whole and len(lines) <= lo + 3 * LONGEST else None


def dedented(lines: Sequence[str]) -> str:
    text = "\n".join(lines).strip("\n")
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    return text[len(indent) :].replace("\n" + indent, "\n").rstrip()


def _edit(old: Sequence[str], new: Sequence[str], syntax: languages.Syntax, most_tokens: int) -> Edit | None:
    if max(map(len, (*old, *new))) > _WIDEST:
        return None
    for side in (old, new) if syntax.offside else ():  # the grammar would let a line leave the block
        indents = [len(line) - len(line.lstrip()) for line in side if line.strip()]
        if indents and min(indents) < indents[0]:
            return None
    before, after = dedented(old), dedented(new)
    forms = []
    for text in (before, after):
        tokens = _TOKENS[syntax.offside].findall(text)
        forms.append(form := "".join(tokens).translate(_FORMAT).replace(",)", ")").replace(",]", "]"))
        opened = tokens.count("(") + tokens.count("{")
        if not form or len(tokens) > most_tokens or opened != tokens.count(")") + tokens.count("}"):
            return None
    if forms[0].replace(",}", "}") == forms[1].replace(",}", "}"):
        return None
    return Edit(before, after, syntax.name) if is_whole(before, syntax) and is_whole(after, syntax) else None


def is_whole(text: str, syntax: languages.Syntax) -> bool:
    """Whether it is one or more statements. A part of an object or of a call may parse too, and is refused."""
    if text.endswith((",", ":")):
        return False
    root = languages.parse(text.encode(errors="replace"), syntax).root_node
    return not root.has_error and (first := root.child(0)) is not None and first.type not in _FRAGMENTS


def _with_context(edit: Edit, lines: Sequence[str], lo: int, hi: int) -> Edit:
    preceding = [line[1:_WIDEST] for line in lines[max(0, lo - 2 * CONTEXT) : lo] if line[0] != "+"][-CONTEXT:]
    succeeding = [line[1:_WIDEST] for line in lines[hi : hi + 3 * LONGEST] if line[0] != "+"][:CONTEXT]
    return Edit(edit.before, edit.after, edit.language, "\n".join(preceding), "\n".join(succeeding))


def of_file(code: str, syntax: languages.Syntax, most_bytes: int) -> Iterator[str]:
    """The small statements of a whole file, inner ones too."""
    source = code.replace("\r\n", "\n").encode(errors="replace")
    todo = [languages.parse(source, syntax).root_node]
    while todo:
        node = todo.pop()
        todo += [child for child in reversed(node.named_children) if child.child_count]
        start, end = node.byte_range
        if end - start <= most_bytes and node.type.endswith(("_statement", "_declaration", "_definition")):
            line = source[start - node.start_point.column : end].decode(errors="replace")
            text = dedented([line])
            starts_line = not source[start - node.start_point.column : start].strip()
            if starts_line and text.count("\n") < LONGEST and is_whole(text, syntax):
                yield text
