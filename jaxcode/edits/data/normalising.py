"""The paper's renaming of variables and literals."""

from collections.abc import Iterable, Iterator

from jaxcode.edits.edit import Edit
from jaxcode.edits.snippets import WORD, Node, Snippet

_LITERALS = ("string", "number", "integer", "float", "regex", "_literal")
_KEPT_LITERALS = ("boolean_literal", "null_literal")
_NOT_VARIABLES = frozenset(["function", "constructor", "type", "attribute", "returns"])  # fields
_NAMED = ("member_access", "member_binding", "qualified_name", "generic_name", "function", "method", "class", "keyword")


def _is_variable(node: Node) -> bool:
    if node.type != "identifier" or node.field in _NOT_VARIABLES or node.parent.type.startswith(("type_", "generic_")):
        return False
    return not (node.field == "name" and any(word in node.parent.type for word in _NAMED))


def normalised(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Without those that then change nothing, or repeat an earlier one. Prose stays as it is."""
    seen: set[int] = set()
    for edit in (edit if edit.language == "text" else _normalise(edit) for edit in edits):
        if edit.before.split() != edit.after.split() and (key := edit.fingerprint()) not in seen:
            seen.add(key)
            yield edit


def _normalise(edit: Edit) -> Edit:
    """Variables are numbered in their order of appearance, alike on both sides and in the context."""
    names: dict[str, str] = {}

    def side(text: str) -> str:
        snippet, out, place = Snippet(text, edit.language), list[str](), 0
        for node in snippet.nodes[1:]:
            literal = node.named and node.type.endswith(_LITERALS) and node.type not in _KEPT_LITERALS
            if node.lo >= place and (literal or not node.children):
                token = "LITERAL" if literal else snippet.tokens[node.lo]
                if _is_variable(node):
                    token = names.setdefault(token, f"VAR{len(names)}")
                out, place = [*out, snippet.gaps[node.lo], token], node.hi
        return "".join(out)

    before, after = side(edit.before), side(edit.after)
    preceding, succeeding = (WORD.sub(lambda word: names.get(word[0], word[0]), text) for text in edit[3:5])
    return edit._replace(before=before, after=after, preceding=preceding, succeeding=succeeding)
