"""How likely an edit is to depend on each fact of its one example."""

from collections.abc import Iterator

from jaxcode.edits.rules import facets, patterns
from jaxcode.edits.rules.induction import DROPPED, KEPT, MOVED, OPTIONAL, Outline
from jaxcode.edits.rules.parts import BLOCKS, CONTENT, PARENTHESES, Part
from jaxcode.edits.rules.patterns import FIRM, HOLE, RUN, SITE, TOKEN, WHOLE, Condition, Subject

SURE, LIKELY, EVEN, UNLIKELY, SLIGHT = 0.97, 0.7, 0.45, 0.25, 0.03
WORDS = ("text", "name", "owner")
_OF_ANY = dict.fromkeys(("name", "owner", "type", "sort", "size", "first", "constants"), SLIGHT) | {"text": 0.005}
_OF_SITES = dict.fromkeys(("role", "parent", "within"), SLIGHT) | {"assigned": SURE, "next": 0.0, "previous": 0.0}
_ELEMENTS = 5  # of a run, that are described
_MERE_BRACKETS = frozenset("(){}")

type Weights = dict[str, float]


def conditions(outline: Outline) -> list[Condition]:
    weights = {Subject(SITE): _of_site(outline)}
    runs = {each.variable for each in patterns.flat(outline.pattern) if each.kind == RUN}
    for variable, fate in outline.fates.items():
        parts = outline.bindings[variable]
        if variable in runs:
            weights[Subject(variable, WHOLE)] = {"count": _of_count(outline, variable)}
        if fate != OPTIONAL:
            for number, part in enumerate(parts[:_ELEMENTS]):
                weights[Subject(variable, number)] = _of_part(outline, variable, part, variable in runs)
    found = [
        Condition(subject, facet, frozenset(), weight)
        for subject, own in weights.items()
        for facet, weight in own.items()
    ]
    found = [each._replace(values=frozenset([each.value(outline.bindings)])) for each in found]
    return [*found, *_guards(outline)]


def _guards(outline: Outline) -> Iterator[Condition]:
    for variable, fate in outline.fates.items():
        parts = outline.bindings[variable]
        if fate == MOVED and len(parts) > 1 and parts[0].parent.is_list and not parts[0].is_statement:
            # One element alone may mean something else, as in `Array(4)` and `(4)`.
            yield Condition(Subject(variable, WHOLE), "count", frozenset("1"), LIKELY, excludes=True)
        if (
            fate == KEPT
            and parts
            and parts[0].parent.type in facets.ARGUMENTS
            and _of_count(outline, variable) == UNLIKELY
        ):
            yield Condition(Subject(variable, WHOLE), "count", frozenset("0"), SURE, excludes=True)
        if fate == OPTIONAL:
            yield Condition(Subject(variable), "type", frozenset(["", "identifier"]), SURE)
            yield Condition(Subject(variable), "used", frozenset([""]), SURE)
            yield Condition(Subject(variable, 1), "type", frozenset([""]), SURE)
    for tree in patterns.flat(outline.pattern):  # what is added by name is added once
        old = outline.bindings[tree.variable][:1]
        for new in (new for new, twin in outline.twins.items() if [twin] == list(old) and new.is_list):
            for name in {facets.name(each) for each in new.elements if facets.form(each) == "named"}:
                if not facets.value(f"has {name}", old[0]):
                    yield Condition(Subject(tree.variable), f"has {name}", frozenset([""]), SURE)


def is_wrapping(outline: Outline) -> bool:
    """Whether the whole of the old code is kept, inside the new or beside it."""
    return all(part in outline.sources.values() or part in outline.kept.values() for part in outline.site.olds)


def _of_site(outline: Outline) -> Weights:
    old, news, weights = outline.site.olds[0], outline.site.news, dict(_OF_SITES)
    recast = news and (
        old.is_statement != news[0].is_statement or (old.type in BLOCKS and news[0] not in outline.twins)
    )
    if recast or any(part.type == "implicit_type" for new in news for part in new.children):  # no field can be `var`
        weights["parent"] = SLIGHT if facets.role(old) == "statement" else SURE
    elif old.type == PARENTHESES or (news and news[0].type in ("update_expression", "postfix_unary_expression")):
        weights["parent"] = LIKELY
    if news and facets.sort(news[0]) == "variable" and b"?." not in news[0].text:  # it can be assigned to as well
        weights["assigned"] = SLIGHT
    if [each.kind for each in outline.template] == [HOLE] and facets.role(old) in ("test", "sequence of a loop"):
        weights["role"] = SURE  # what is unwrapped there may be needed elsewhere
    if outline.marks:
        weights |= {"joins": SURE} | ({"name": SURE} if old.type in facets.CALLS else {})
    if facets.sort(old) == "function" or facets.role(old) == "module":
        weights["role"] = 0.3 if facets.sort(old) == "function" else SURE
    if is_wrapping(outline):
        weights["role"] = SURE if facets.operator(news[0]) or facets.role(old) == "body" else SLIGHT
    return weights


def _of_count(outline: Outline, variable: int) -> float:
    """In a list of arguments, a place is known by counting, unless the argument has a name."""
    for new, old in outline.twins.items():
        own = [each for each in patterns.flat(outline.pattern) if list(outline.bindings[each.variable]) == [old]]
        runs = [each.variable for tree in own for each in tree.children if each.kind == RUN]
        if variable in runs and old.is_list and old.type not in BLOCKS:
            gone = [each for each in old.elements if each not in outline.kept.values()]
            changed = gone + [each for each in new.elements if each not in outline.kept]
            if all(facets.form(each) == "named" for each in changed):
                appended = variable == runs[1] and not gone and not outline.bindings[variable]
                return UNLIKELY if appended else 0.01
            before, after = (outline.bindings[run] for run in runs)
            if variable == runs[0]:
                return UNLIKELY if before and not after and gone and facets.is_constant(gone[0]) else SURE
            return UNLIKELY if after else SURE if before else LIKELY
        middle = [each for tree in own for each in tree.children if each.kind != RUN]
        if variable in runs and old.type not in BLOCKS and all(each.kind == HOLE and not each.label for each in middle):
            return LIKELY  # nothing else says where the change is
    return 0.01


def _of_part(outline: Outline, variable: int, part: Part, in_run: bool) -> Weights:
    fate, weights = outline.fates[variable], dict(_OF_ANY)
    role, tied = facets.role(part), part in outline.repeats.values()
    if not part.named:
        return _of_operator(part, fate)
    if fate == DROPPED:
        weights |= _of_dropped(outline, part)
    elif tied:
        pass
    elif facets.is_member_name(part) and (fate == KEPT or part.parent.type in facets.MEMBERS):
        weights["text"] = UNLIKELY if outline.repeats and facets.role(part.parent) != "callee" else SURE
    elif any(
        old is part and facets.is_member_name(new) and facets.is_identifier(part) and part in outline.site.olds
        for new, old in outline.sources.items()
    ):
        weights |= {"text": SURE, "type": SURE}  # a name that is now qualified
    elif role == "callee" or (part in outline.site.olds and _is_known_by_name(outline, part)):
        weights |= _of_call(part) | {"type": SURE}
    elif role == "receiver" and not outline.repeats:
        weights |= {"text": SURE} if facets.is_namespace(part) else {"library": SURE, "text": 0.08}
        weights |= {"name": SURE} if part.type in facets.CALLS and facets.is_global(facets.callee(part)) else {}
    elif part.parent in outline.site.olds and _changes_meaning(outline):
        weights |= {"text": SURE} if facets.sort(part) == "constant" else {}
        weights |= {"name": LIKELY} if part.children and facets.name(part) else {}
    elif fate == MOVED and (facets.sort(part) == "constant" or facets.is_global(part)):
        dissolved = (sign := facets.operator(part.parent)) and sign not in outline.sources.values()
        weights |= {"text": SURE} if facets.is_global(part) else {"sort": LIKELY if dissolved else SLIGHT}
    if part.field == "consequence" and fate == KEPT and part.parent.child("alternative") and len(outline.site.news) > 1:
        weights["exits"] = SURE  # an `else` can be dissolved only after a branch that never reaches it
    if part.parent.is_list and not in_run:
        weights["form"] = SURE
    if fate != DROPPED and outline.uses[variable] != 1 + sum(same is part for same in outline.repeats.values()):
        weights["effects"] = SURE * (not facets.value("effects", part))
    olds, news = (
        [each.type for each in _spelled_out(outline, side) if each.type in facets.FUNCTIONS] for side in (0, 1)
    )
    if fate == MOVED and olds != news:
        owners = [sum(type != "arrow_function" for type in side) for side in (olds, news)]
        weights |= {"this": SURE * (owners[0] != owners[1]), "return": SURE * (len(olds) != len(news))}
    return weights


def _changes_meaning(outline: Outline) -> bool:
    """Whether one operator becomes another of a different kind, which can be right only for certain operands."""
    old, new = (facets.operator(side[0]) if side else None for side in outline.site[:2])  # type: ignore[index]
    if not old or not new or old.key == new.key or new in outline.sources:
        return False
    return facets.sort(old) != facets.sort(new) or old.text.startswith(b"!") != new.text.startswith(b"!")


def _spelled_out(outline: Outline, side: int) -> Iterator[Part]:
    copied = [{*pairs.values()} if side == 0 else {*pairs} for pairs in (outline.kept, outline.sources)]
    todo = list(outline.site.news if side else outline.site.olds)
    while todo:
        if not any(todo[-1] in each for each in copied):
            yield todo[-1]
            todo[-1:] = todo[-1].children
        else:
            todo.pop()


def _is_known_by_name(outline: Outline, part: Part) -> bool:
    """Of a part that is wrapped, or that something is put beside."""
    if facets.role(part) == "body" or facets.core(part).type not in facets.CALLS | facets.MEMBERS:
        return False
    by_call = facets.role(part) == "argument" and outline.site.news[0].type in facets.CALLS
    return facets.core(part).type in facets.CALLS or not by_call


def _of_call(part: Part) -> Weights:
    owner = facets.owner(part)
    return {"name": SURE} | ({"owner": SURE} if owner and facets.is_namespace(owner) else {"library": SURE})


def _of_operator(part: Part, fate: str) -> Weights:
    if facets.sort(part) == "keyword":
        return {"text": SLIGHT}
    return {"sort": SURE, "text": 0.1 if fate == MOVED or facets.sort(part) == "equality" else SURE}


def _of_dropped(outline: Outline, part: Part) -> Weights:
    """What goes must be as in the example, unless it is plainly any argument, or any call of its kind."""
    if not outline.site.news and part.type == "expression_statement" and facets.core(part).type in facets.CALLS:
        return {"name": SURE, "owner": SURE, "type": SURE, "sort": SURE} | {"text": SLIGHT}
    twin = next((new for new, old in outline.twins.items() if old is part.parent), None)
    shrinks = twin and len(twin.children) < len(part.parent.children)
    if facets.form(part) == "named":
        return {"name": SURE, "text": LIKELY if facets.is_constant(part) else SLIGHT}
    if shrinks and part.parent.type in facets.ARGUMENTS and not facets.is_constant(part):
        return {"sort": EVEN, "name": SURE if facets.sort(part) == "call" else SLIGHT}
    if shrinks and facets.is_identifier(part) and part.field in ("name", "parameter"):
        return {"used": SURE, "type": SURE}
    if part in outline.repeats.values():  # a temporary, which is set and read within the change
        return {"type": SURE}
    return {"text": SURE} | ({"type": SURE} if facets.is_identifier(part) else {})


def anchors(outline: Outline, own: list[Condition]) -> int:
    """How many things tell the rule's places from all others. A bare constant is too common to count."""

    def tells(condition: Condition) -> bool:
        parts = outline.bindings[condition.subject.variable]
        part = parts[condition.subject.element] if condition.subject.element < len(parts) else None
        common = part and facets.sort(part) == "constant" and (part.type != CONTENT or len(part.text) < 3)
        return condition.facet in WORDS and condition.weight >= FIRM and all(condition.values) and not common

    tokens = [each for each in patterns.flat(outline.pattern) if each.kind == TOKEN]
    gone = [each for each in tokens if not outline.uses[each.variable]]
    operators = [each for each in own if each.facet == "sort" and each.weight >= FIRM]
    old = outline.site.olds[0]
    by_keyword = old.type.endswith("_clause") or (is_wrapping(outline) and facets.role(old) == "body")
    marks = any(each.label not in _MERE_BRACKETS for each in gone) or (gone and len(tokens) == len(gone))
    return len({each.subject for each in own if tells(each)}) + bool(
        marks or outline.repeats or by_keyword or operators
    )


def tightened(outline: Outline, own: list[Condition]) -> list[Condition]:
    """For a rule with nothing else to go by: the first name in it must be the same, or else all that it keeps."""
    kept = [each for each in own if outline.fates.get(each.subject.variable) in (KEPT, MOVED) and all(each.values)]
    names = [each for each in kept if each.facet == "name"][:1] or [each for each in kept if each.facet == "text"]
    weight = EVEN if outline.site.olds[0].type in ("return_statement", "throw_statement", "raise_statement") else SURE
    return [each._replace(weight=weight) if each in names else each for each in own]
