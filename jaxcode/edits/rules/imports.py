"""The imports that go with an edit."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxcode.edits.rules import facets
from jaxcode.edits.rules.parts import CONTENT, Document, Part
from jaxcode.syntax.languages import words

_IMPORTS = words("import_statement import_from_statement future_import_statement using_directive")
_MODULE_FIELDS = ("source", "module_name")


class Import(NamedTuple):
    name: str  # that it binds; for one that binds none, its module
    module: str
    statement: str  # which imports that name alone
    folder: str | None = None  # that a relative module is relative to, where that is known

    def statement_in(self, folder: str | None) -> str:
        return self.statement.replace(self.module, self.module_in(folder), 1)

    def module_in(self, folder: str | None) -> str:
        if self.folder is None or folder is None or not re.match(r"\.\.?/", self.module):
            return self.module
        module = posixpath.relpath(posixpath.join(self.folder, self.module), folder)
        return module if module.startswith(".") else f"./{module}"


def _is_import(part: Part) -> bool:
    value = facets.core(part)
    value = value.children[0] if value.type in facets.MEMBERS else value
    declares = part.type.endswith("_declaration") and value.type in facets.CALLS
    return part.type in _IMPORTS or (declares and facets.text(facets.callee(value)) == "require")


def statements(document: Document) -> list[Part]:
    """Those at the top of a file, or of its namespace."""
    tops = document.root.children
    bodies = (body for part in tops if part.type == "namespace_declaration" and (body := part.child("body")))
    return [part for part in (*tops, *(each for body in bodies for each in body.children)) if _is_import(part)]


def _bindings(statement: Part) -> tuple[str, list[Part]]:
    """Its module, and for each name that it binds the part that would go with that name."""
    if statement.type == "using_directive":
        return statement.children[-1].text.decode(), []
    if statement.document.syntax.offside:
        module = statement.child(*_MODULE_FIELDS)
        return module.text.decode() if module else "", [part for part in statement.children if part.field == "name"]
    inner = list(statement.walk())
    module = next((part for part in inner if part.type == CONTENT), None)
    lists, wholes = ("named_imports", "object_pattern"), ("import_clause", "variable_declarator")
    own = (part for part in inner if part.named and part.type not in lists and part.field != "value")
    return module.text.decode() if module else "", [part for part in own if part.parent.type in (*lists, *wholes)]


def _bound_by(part: Part) -> str:
    return (part if part.type == "dotted_name" or not part.children else part.children[-1]).text.decode()


def _alone(statement: Part, own: Part, parts: Sequence[Part]) -> str:
    source = statement.document.source
    if len(parts) == 1:
        return statement.text.decode()
    outer = [part.parent if part.parent.is_list and part.parent is not statement else part for part in parts]
    text = b"{ %s }" % own.text if outer[parts.index(own)] is not own else own.text
    head, tail = source[statement.start : outer[0].start], source[outer[-1].end : statement.end]
    if statement.document.syntax.offside:
        head, tail = head.partition(b"(")[0], b""
    return (head + text + tail).decode()


def of(document: Document, folder: str | None = None) -> Iterator[tuple[Import, Part]]:
    for statement in statements(document):
        module, parts = _bindings(statement)
        for part in parts:
            yield Import(_bound_by(part), module, _alone(statement, part, parts), folder), statement
        if not parts:
            yield Import(module, module, statement.text.decode(), folder), statement


def missing(document: Document, wanted: Sequence[Import], folder: str | None) -> list[Import]:
    there = {each.name for each, _ in of(document)}
    return list(
        {
            each.name: each
            for each in wanted
            if {each.name, each.module_in(folder) * (each.name == each.module)}.isdisjoint(there)
        }.values()
    )


def clash(document: Document, wanted: Sequence[Import], old: Sequence[Import], folder: str | None) -> str:
    """A name that the edit needs, and which the file imports from somewhere else."""
    needed = {each.name: each.module_in(folder) for each in wanted if not each.module_in(folder).startswith(".")}
    own = (each for each, _ in of(document) if each[:2] not in [other[:2] for other in old])
    return next((each.name for each in own if needed.get(each.name, each.module) != each.module), "")


def updated(document: Document, added: Sequence[Import], removed: Sequence[Import], folder: str | None) -> bytes:
    """With the added ones after the file's first imports. A removed one goes only if nothing uses it any more."""
    source, gone = document.source, {each[:2] for each in removed}
    for statement in reversed(statements(document)):
        names = [each for each, own in of(document) if own is statement] if gone else []
        rest = source[: statement.start] + source[statement.end :]
        unused = (
            each[:2] in gone
            and each.name != each.module
            and not re.search(rb"(?<![\w.])%s\b" % re.escape(each.name.encode()), rest)
            for each in names
        )
        line = re.compile(rb"[ \t]*(?:\r?\n|\Z)").match(source, statement.end)
        if names and all(unused) and line and document.starts_line(statement.start):
            source = source[: document.line_start(statement.start)] + source[line.end() :]
    document = document if source is document.source else Document(source, document.syntax)
    for each in missing(document, added, folder):
        document = Document(_with(document, each, folder), document.syntax)
    return document.source


def _with(document: Document, added: Import, folder: str | None) -> bytes:
    """In a list of names from its module, if there is one."""
    source, text = document.source, added.statement_in(folder).encode().replace(b"\n", document.newline)
    alone = statements(Document(text, document.syntax))[0]
    module, names = _bindings(alone)
    for statement in statements(document) if module and names else ():
        other, own = _bindings(statement)
        kinds = [
            (each.children[:2][-1].type == "type", parts[-1].parent.type)
            for each, parts in ((alone, names), (statement, own))
            if parts
        ]
        listed = document.syntax.offside or names[0].parent.is_list
        if other == module and listed and kinds[1:] == kinds[:1] and own[-1].type != "rest_pattern":
            last = own[-1]
            gap = document.newline + document.indent(last.start) if document.starts_line(last.start) else b" "
            return source[: last.end] + b"," + gap + names[0].text + source[last.end :]
    place, indent = _place(document)
    broken = document.newline * (place > 0 and source[place - 1 : place] != b"\n")
    return source[:place] + broken + indent + text + document.newline + source[place:]


def _place(document: Document) -> tuple[int, bytes]:
    """After the opening imports, directives and docstring; where there are none, after a header of comments."""
    last, own = None, statements(document)
    inner = own and own[0].parent is not document.root
    for part in own[:1] if inner else document.root.children:
        directive = part.type == "hash_bang_line" or (len(part.children) == 1 and part.children[0].type == "string")
        if not (directive or part in own):
            break
        last = part
    if last:
        end = document.source.find(b"\n", last.end)
        return end + 1 if end >= 0 else len(document.source), document.indent(last.start)
    first = document.line_start(document.root.children[0].start) if document.root.children else 0
    header = re.match(rb"(?s).*\n[ \t]*\r?\n|(?:#(?:!|[^\n]*coding[:=])[^\n]*\n)+", document.source[:first])
    inside = header and any(node.start_byte < header.end() < node.end_byte for node in document.tree.root_node.children)
    return header.end() if header and not inside else 0, b""
