"""The scope rules of Python."""

import re

from jaxcode.syntax.languages import words
from jaxcode.syntax.scopes import Binding, Scope, Scopes
from jaxcode.syntax.tree import Node

_COMPREHENSIONS = words("list_comprehension set_comprehension dictionary_comprehension generator_expression")
_DEFINITIONS = {"function_definition": "function", "lambda": "function", "class_definition": "class"}
_PATTERNS = words("""pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern tuple list
    list_splat parenthesized_expression expression_list typed_parameter""")
_ASSIGNMENTS = words("assignment augmented_assignment for_statement for_in_clause")
_IMPORTS = words("import_statement import_from_statement future_import_statement")
# With the first, a function may read its own variables by name; with the second, those of any function.
_READS_OWN = words("locals vars dir eval exec breakpoint _getframe currentframe set_trace")
_READS_ANY = words("""f_locals __closure__ co_varnames co_freevars co_cellvars co_nlocals getargvalues getclosurevars
    getgeneratorlocals getcoroutinelocals""")
_QUERY_VARIABLE = re.compile(r"@(\w+)")


class PythonScopes(Scopes):
    def resolve(self) -> None:
        tree = self.tree
        self._inner: dict[Node, Scope] = {}
        self._open_scopes()
        self._outer = {
            (name.scope, name.text): statement.type
            for statement in tree.of_type(["global_statement", "nonlocal_statement"])
            for name in statement.children
        }
        references = []
        for node in tree.of_type(["identifier"]):
            if node.text in _READS_ANY:
                self.frozen.add(tree.root)
            elif node.text in _READS_OWN:
                self._freeze_if_reflective(node)
            if "__" in node.text.rstrip("_"):
                self.pinned_names.add(node.text)  # a class mangles `__x` into `_Class__x`
            if not _is_variable(node):
                continue
            kind, scope = self._binds(node)
            if kind and self._outer.get((scope, node.text)) == "global_statement":
                self.declare(node, tree.root.scope, kind)
            elif kind and (scope, node.text) not in self._outer:
                binding = self.declare(node, scope, kind)
                binding.pinned |= kind in ("import", "class")
            else:
                references.append((node, bool(kind)))
        for node, write in references:
            self.use(node, self._look_up(node.text, node.scope), write)

        # Annotations may be kept as text; the grammar reads some of these names as keywords.
        self.pin_inside(tree.of_type(["type", "type_parameter"]))
        self.pinned_names |= words("print exec type match case async await")
        self.pin_inside(node for node in tree.of_type(["interpolation"]) if "=" in tree.tokens(node))
        for string in tree.of_type(["string", "string_content"]):
            self.pinned_names.update(_QUERY_VARIABLE.findall(string.text))  # pandas reads `@name` from its caller
        if tree.by_type.get("exec_statement"):
            self.frozen.add(tree.root)

    def _open_scopes(self) -> None:
        for node in self.tree.nodes[1:]:
            parent = node.parent
            scope = parent.scope
            if parent.type in _COMPREHENSIONS or (node.field == "body" and parent.type in _DEFINITIONS):
                scope = self._inner[parent]
            elif parent.type == "for_in_clause" and parent.position == 1 and node.field == "right":
                scope = parent.parent.scope  # the first iterable is evaluated outside
            node.scope = scope
            if node.type in _DEFINITIONS or node.type in _COMPREHENSIONS:
                self._inner[node] = Scope(node, scope, _DEFINITIONS.get(node.type, "function"))

    def _binds(self, node: Node) -> tuple[str, Scope]:
        """The kind of binding that the identifier makes, if any, and the scope it makes it in."""
        target, scope = node, node.scope
        while target.parent.type in _PATTERNS or (target.field == "name" and "default_parameter" in target.parent.type):
            target = target.parent
        holder = target.parent
        if holder.type in ("parameters", "lambda_parameters"):
            return "parameter", self._inner[holder.parent]
        if target.field == "name" and holder.type in _DEFINITIONS:
            return _DEFINITIONS[holder.type], scope
        if target.field == "name" and holder.type == "named_expression":
            while scope.node.type in _COMPREHENSIONS and scope.parent:
                scope = scope.parent
            return "variable", scope
        if holder.type == "dotted_name":
            if holder.parent.type in _IMPORTS:
                return "import", scope
            captures = len(holder.children) == 1 and not (holder.parent.type == "class_pattern" and not holder.position)
            return "variable" if captures else "", scope
        assigned = (
            (target.field == "left" and holder.type in _ASSIGNMENTS)
            or holder.type in ("as_pattern_target", "delete_statement", "splat_pattern", "aliased_import")
            or (holder.type == "as_pattern" and target.position == 1)
        )
        return "variable" if assigned else "", scope

    def _look_up(self, name: str, start: Scope) -> Binding | None:
        scope: Scope | None = start
        while scope:
            if scope is start or scope.kind != "class":
                if self._outer.get((scope, name)) == "global_statement":
                    return self.tree.root.scope.bindings.get(name)
                if name in scope.bindings:
                    return scope.bindings[name]
            scope = scope.parent
        return None

    def _freeze_if_reflective(self, node: Node) -> None:
        """Freezes the outermost function around `node`. `vars(x)` and a variable called `dir` are harmless."""
        if node.text in ("vars", "dir"):
            arguments = node.sibling() if node.field == "function" else None
            if arguments is None or (arguments.children and arguments.children[0].type != "list_splat"):
                return
        unit = None
        while node.parent is not node:
            if node.type in ("function_definition", "lambda") or node.type in _COMPREHENSIONS:
                unit = node
            node = node.parent
        if unit:
            self.frozen.add(unit)


def _is_variable(node: Node) -> bool:
    parent = node.parent
    if parent.type == "dotted_name":
        module = parent.field == "module_name" or parent.parent.type in ("relative_import", "aliased_import")
        return node.position == 0 and not module
    if parent.type in ("keyword_argument", "keyword_pattern"):
        return node.position > 0
    return node.field != "attribute"
