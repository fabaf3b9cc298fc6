"""The scope rules of JavaScript and TypeScript."""

from jaxcode.syntax.languages import JAVASCRIPT, words
from jaxcode.syntax.scopes import Binding, Scope, Scopes
from jaxcode.syntax.tree import Node

IDENTIFIERS = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "undefined")
TYPE_WRAPPERS = words("parenthesized_expression as_expression satisfies_expression non_null_expression type_assertion")
_SIGNATURES = words("""function_signature method_signature abstract_method_signature call_signature construct_signature
    function_type constructor_type""")
_FUNCTIONS = JAVASCRIPT.functions | _SIGNATURES | words("field_definition public_field_definition class_static_block")
_BLOCKS = words("statement_block for_statement for_in_statement switch_body catch_clause class")
_NAMESPACES = words("internal_module module ambient_declaration")
_SCOPES = _FUNCTIONS | _BLOCKS
_PATTERNS = TYPE_WRAPPERS | words("array_pattern object_pattern rest_pattern")
_PATTERN_FIELDS = {
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
}
_WRITES = words("assignment_expression augmented_assignment_expression for_in_statement")
_IMPORTS = words("import_clause import_specifier namespace_import import_require_clause import_alias")
_CLASSES = words("class_declaration abstract_class_declaration enum_declaration class internal_module")
_HOISTED = words("function_declaration generator_function_declaration function_signature")


class JavaScriptScopes(Scopes):
    def resolve(self) -> None:
        tree = self.tree
        self._open_scopes()
        references = []
        for node in sorted(tree.of_type(IDENTIFIERS), key=lambda node: node.index):
            target = node
            while target.parent.type in _PATTERNS or _PATTERN_FIELDS.get(target.parent.type, "") == target.field:
                target = target.parent
            if not self._declare(node, target):
                assigned = target.field == "left" and target.parent.type in _WRITES
                references.append((node, assigned or target.parent.type == "update_expression"))
        for node, write in references:
            self.use(node, _look_up(node.text, node.scope), write)
            if node.text == "arguments":
                self._alias_parameters(node)
            elif node.text == "eval":
                self._freeze(node)
        for node in tree.of_type(["with_statement"]):
            self._freeze(node)

        # These are looked up by rules of their own, or tell a tag from a component by their spelling.
        self.pinned_names |= words("arguments undefined __proto__ let async await yield")
        self.pinned_names.update(node.text for node in tree.of_type(["type_identifier"]))
        self.pin_inside(
            tree.of_type(["decorator", "enum_body", "export_clause", "index_signature", "jsx_namespace_name"])
        )
        for tag in tree.of_type(["jsx_opening_element", "jsx_self_closing_element"]):
            self.pin_inside(child for child in tag.children if child.field == "name")
            self.pinned_names |= words("React h jsx Fragment")  # compiled tags call these

    def _open_scopes(self) -> None:
        for node in self.tree.nodes[1:]:
            parent = node.parent
            scope = parent.scope
            # A method's computed name and a declaration's own name lie outside the function.
            if node.field in ("name", "property", "decorator") and parent.type in _FUNCTIONS and scope.parent:
                scope = scope if parent.type in ("function_expression", "generator_function") else scope.parent
            if node.type in _SCOPES:
                kind = "function" if node.type in _FUNCTIONS else "top" if parent.type in _NAMESPACES else "block"
                scope = Scope(node, scope, kind)
            node.scope = scope

    def _declare(self, node: Node, target: Node) -> bool:
        """Declares `node` if `target`, the whole pattern around it, stands where names are declared."""
        holder, field, scope = target.parent, target.field, node.scope
        if holder.type == "variable_declarator" and field == "name":
            self._declare_variable(node, holder.parent.kind or "var")
        elif holder.type == "for_in_statement" and field == "left" and holder.kind:
            self._declare_variable(node, holder.kind)
        elif holder.type == "formal_parameters" or (field == "parameter" and holder.type == "arrow_function"):
            binding = self.declare(node, scope, "parameter")
            # `constructor(private x)` declares a property too.
            first = self.tree.stream[target.lo]
            binding.pinned |= target.lo != node.lo and first not in ("[", "{", "...")
        elif field == "parameter" and holder.type == "catch_clause":
            self.declare(node, scope, "catch")
        elif field == "name" and holder.type in _HOISTED:
            if scope is not _variable_scope(scope) or holder.type == "function_signature":
                self.pinned_names.add(node.text)  # sloppy mode also hoists it out of its block
            self._declare_variable(node, "function")
        elif field == "name" and holder.type in ("function_expression", "generator_function"):
            self.declare(node, scope, "function")
        elif field == "name" and holder.type in _CLASSES:
            self.declare(node, scope, "class").pinned = True
        elif holder.type in _IMPORTS:
            self.declare(node, scope, "import").pinned = True
        else:
            return False
        return True

    def _declare_variable(self, node: Node, kind: str) -> None:
        scope = node.scope
        if kind == "var":
            home = _variable_scope(scope)
            while scope is not home and scope.parent:
                if node.text in scope.bindings:  # `catch (e) { var e = 1 }` assigns one e and declares another
                    self.pinned_names.add(node.text)
                scope = scope.parent
        if scope.parent and scope.parent.kind == "function" and scope.node.field == "body":
            parameter = scope.parent.bindings.get(node.text)
            if parameter and any(use.field != "name" for use in parameter.declarations):
                scope = scope.parent  # the variable starts with the parameter's value
        self.declare(node, scope, kind).pinned |= "using" in kind

    def _alias_parameters(self, arguments: Node) -> None:
        scope = arguments.scope.function
        while scope.node.type == "arrow_function" and scope.parent:
            scope = scope.parent.function
        for binding in scope.bindings.values():
            binding.volatile = True
        if (member := arguments.sibling()) and member.text == "callee":
            self._freeze(arguments)

    def _freeze(self, node: Node) -> None:
        while node.parent is not self.tree.root:
            node = node.parent
        self.frozen.add(node)


def _variable_scope(scope: Scope) -> Scope:
    """Where a `var` lands: a function's body, which its parameters' defaults can't see into, or the top."""
    while scope.kind == "block" and scope.parent and scope.parent.kind != "function":
        scope = scope.parent
    return scope


def _look_up(name: str, scope: Scope | None) -> Binding | None:
    while scope and name not in scope.bindings:
        scope = scope.parent
    return scope.bindings[name] if scope else None
