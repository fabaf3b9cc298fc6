"""What can be said of a part of a tree. A rule's conditions are on these."""

import sys
from collections.abc import Callable

from jaxcode.edits.rules import joins
from jaxcode.edits.rules.parts import BLOCKS, CONTENT, PARENTHESES, STRINGS, Part
from jaxcode.syntax.languages import words

CALLS = words("call_expression new_expression call invocation_expression object_creation_expression")
MEMBERS = words("member_expression attribute member_access_expression")
FUNCTIONS = words("""function_expression function_declaration generator_function generator_function_declaration
    method_definition arrow_function function_definition lambda lambda_expression method_declaration""")
ARGUMENTS = words("arguments argument_list")
NAMED = words("pair keyword_argument jsx_attribute default_parameter")
_CONSTANTS = STRINGS | words("""number true false null undefined regex integer float none integer_literal real_literal
    boolean_literal null_literal verbatim_string_literal content""")
_EFFECTS = CALLS | words("""update_expression assignment_expression augmented_assignment_expression await_expression
    yield_expression await yield named_expression postfix_unary_expression""")
BODIES = words("""if_statement else_clause for_statement for_in_statement foreach_statement while_statement
    do_statement using_statement""")
_EXITS = words("return_statement throw_statement raise_statement break_statement continue_statement")
_SPREADS = words("spread_element list_splat dictionary_splat rest_pattern")
_OPERATORS = {
    sign: sort
    for sort, signs in {
        "equality": "== === != !==",
        "ordering": "< <= > >=",
        "logical": "&& || ?? and or",
        "arithmetic": "+ - * / % ** // @ & | ^ << >> >>>",
    }.items()
    for sign in signs.split()
}
_GLOBALS = {
    "javascript": words("""console window document process Math JSON Object Array Reflect Promise Number String Symbol
        Date Buffer globalThis assert fs util _ $ jQuery"""),
    "python": words("""os sys re json math time logging warnings itertools functools collections subprocess shutil
        random pickle datetime typing asyncio pytest np numpy pd plt tf torch jnp requests six"""),
    "csharp": words("""Console Math String string int Enumerable Array Convert File Path Directory Task Debug Assert
        Regex DateTime Guid Enum Activator"""),
}
_GLOBALS["typescript"] = _GLOBALS["javascript"]


def text(part: Part) -> str:
    """Its tokens, whatever the quotes."""
    return part.bare.key.decode().replace("'", '"').replace("\0", " ").replace("\1", "")


def is_identifier(part: Part) -> bool:
    return "identifier" in part.type or part.type in ("this", "implicit_parameter")


def is_variable(part: Part) -> bool:
    """A name that stands for a value which its author chose, and not for a function, a member or a library."""
    return is_identifier(part) and not (is_member_name(part) or role(part) == "callee" or is_namespace(part))


def is_member_name(part: Part) -> bool:
    parent = part.parent
    return part.named and ((parent.type in MEMBERS and part.index > 0) or (parent.type in NAMED and part.index == 0))


def is_constant(part: Part) -> bool:
    return not any(is_identifier(each) and not is_member_name(each) for each in part.walk())


def is_global(part: Part) -> bool:
    return part.type != CONTENT and part.text.decode() in _GLOBALS[part.document.syntax.name]


def is_namespace(part: Part) -> bool:
    language = part.document.syntax.name
    if part.type in MEMBERS:
        last, first = part.children[-1].text, part.children[0]
        module = language == "python" and part.text.decode() in (
            "os.path",
            "np.random",
            "np.linalg",
            "datetime.datetime",
        )
        return module or (is_namespace(first) and (last == b"prototype" or last.istitle() or first.type in MEMBERS))
    if part.children or not part.named or part.type in _CONSTANTS:
        return False
    word = part.text.decode()
    capital = language != "csharp" and word[0].isupper() and not word.isupper()
    return is_global(part) or capital or (language == "python" and word in sys.stdlib_module_names and len(word) > 6)


def core(part: Part) -> Part:
    """Without what only wraps it: a statement's value, an argument's, or what is awaited."""
    while part.children and part.type not in CALLS | MEMBERS | NAMED | _CONSTANTS:
        inner = [child for child in part.children if child.named]
        if part.type.endswith(("declarator", "assignment", "assignment_expression")) or (
            len(inner) == 1 and (not part.is_list and "unary" not in part.type)
        ):
            part = inner[-1]
        elif part.type == "variable_declaration" and len(inner) == 2 and inner[0].field == "type":
            part = inner[1]
        else:
            break
    return part


def callee(part: Part) -> Part:
    """What a call calls; of anything else, itself."""
    part = core(part)
    return (part.child("function", "constructor", "type") or part) if part.type in CALLS else part


def name(part: Part) -> str:
    """The word that one would call it by: a member's, a called function's, a keyword argument's."""
    if part.type == "argument" and (label := part.child("name")):
        return text(label)
    head = callee(part)
    if head.type in MEMBERS | NAMED:
        head = head.children[-1 if head.type in MEMBERS else 0]
    if head.type == "generic_name":
        head = head.children[0]
    return text(head) if is_identifier(head) or head.parent.type in NAMED else ""


def owner(part: Part) -> Part | None:
    return head.children[0] if (head := callee(part)).type in MEMBERS else None


def sort(part: Part) -> str:
    """Coarser than its type."""
    part = part.children[0] if part.type == "argument" and len(part.children) == 1 else part.bare
    if not part.named:
        return _OPERATORS.get(part.type, "keyword")
    if part.type in _CONSTANTS or ("unary" in part.type and part.children[-1].type in _CONSTANTS):
        return "constant"
    if is_identifier(part) or part.type in MEMBERS or part.type.startswith(("subscript", "element_access")):
        return "variable"
    return "call" if part.type in CALLS else "function" if part.type in FUNCTIONS else part.type


def operator(part: Part) -> Part | None:
    own = part.bare.children
    return next((each for each in own if each.field.startswith("operator") or each.type in ("not", "!", "is")), None)


def form(part: Part) -> str:
    """How an element of a list is given."""
    labelled = part.type in NAMED or (part.type == "argument" and len(part.children) > 1)
    return "named" if labelled else "spread" if part.type in _SPREADS else "plain"


def _outside(part: Part) -> Part:
    while part.parent.type in (PARENTHESES, "argument"):
        part = part.parent
    return part


def role(part: Part) -> str:
    """What it is to the code around it."""
    part = _outside(part)
    parent = part.parent
    if part.is_statement:
        return "statement" if parent.type in BLOCKS else "body" if parent.type in BODIES else "definition"
    if parent.type in CALLS and part.field in ("function", "constructor", "type"):
        return "callee"
    if part.field == "source" or (parent.type in ARGUMENTS and name(parent.parent) == "require"):
        return "module"
    if part.field == "condition" or (parent.type == "conditional_expression" and part.index == 2 and not part.field):
        return "test"
    if part.field == "right" and parent.type.startswith("for"):
        return "sequence of a loop"
    signs = {child.type for child in parent.children[:2]}
    if signs & {"!", "not"} or (signs & {"&&", "||", "and", "or"} and role(parent) == "test"):
        return "test"
    return "argument" if parent.type in ARGUMENTS else "receiver" if parent.type in MEMBERS else "value"


def _is_target(part: Part) -> bool:
    part = _outside(part)
    parent = part.parent
    if part.field == "left" and ("assignment" in parent.type or parent.type.startswith("for")):
        return True
    changes = any(child.type in ("++", "--", "delete", "del", "ref", "out") for child in parent.children[:2])
    return changes or parent.type in ("pattern_list", "array_pattern", "tuple_pattern")


def _home(part: Part) -> Part:
    """What it is a part of. A block is only a part of something itself."""
    parent = _outside(part).parent
    return parent.parent if parent.type in BLOCKS else parent


def _within(part: Part) -> str:
    """The name of the call that it is an argument of, or of the member that is read from it; a block's heading."""
    home = _home(part)
    if part.is_statement:
        return next((text(each) for each in home.children[:2] if each.named and not each.is_statement), "")
    return name(home.parent) if home.type in ARGUMENTS else name(home) if home.type in MEMBERS | NAMED else ""


def _has(part: Part, wanted: Callable[[Part], bool], ends: frozenset[str] = frozenset()) -> bool:
    todo = [part]
    while todo:
        if wanted(part := todo.pop()):
            return True
        todo += () if part.type in ends else part.children
    return False


def _is_used(part: Part) -> bool:
    """Whether the name that it declares is read in the thing that it belongs to."""
    scope = next((each for each in part.ancestors() if each.child("body")), part.parent)
    return _has(scope, lambda each: is_identifier(each) and each.text == part.text and each is not part)


FACETS: dict[str, Callable[[Part], object]] = {
    "text": text,
    "name": name,
    "owner": lambda part: text(own) if (own := owner(part)) else "",
    "type": lambda part: "identifier" if part.type.startswith(("shorthand_", "type_id")) else part.bare.type,
    "sort": sort,
    "form": form,
    "size": lambda part: part.is_list and str(len(part.elements)),
    "first": lambda part: part.is_list and part.elements and part.elements[0].type,
    "constants": lambda part: part.is_list and [text(each) for each in part.elements if sort(each) == "constant"],
    "library": lambda part: is_global(part if role(part) == "receiver" else owner(part) or part),
    "effects": lambda part: _has(part, lambda each: each.type in _EFFECTS, FUNCTIONS),
    "this": lambda part: _has(
        part, lambda each: not each.children and each.text in (b"this", b"arguments"), FUNCTIONS - {"arrow_function"}
    ),
    "return": lambda part: _has(part, lambda each: each.type == "return_statement", FUNCTIONS),
    "exits": lambda part: any(last.type in _EXITS for last in (part.elements[-1:] if part.type in BLOCKS else [part])),
    "joins": lambda part: (join := joins.of(part)) and join.form,
    "used": _is_used,
    "role": role,
    "assigned": _is_target,
    "parent": lambda part: _home(part).type.replace("local_function_statement", "method_declaration"),
    "within": _within,
    "next": lambda part: name(other) if (other := part.sibling(1)) else "",
    "previous": lambda part: name(other) if (other := part.sibling(-1)) else "",
}


def value(facet: str, part: Part) -> str:
    """Empty for what is false. The facet `has NAME` tells whether a list has an element of that name."""
    if facet.startswith("has "):
        return "True" * any(name(each) == facet[4:] for each in part.elements)
    return str(FACETS[facet](part) or "")
