"""Finds the functions that keep a value for later, so that one test may do another's work."""

from __future__ import annotations

import ast
from typing import Any, Iterator, NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
BLOCKS = (ast.stmt, ast.excepthandler, getattr(ast, "match_case", ast.stmt))
STORING_METHODS = {"add", "append", "extend", "insert", "set", "setdefault", "update", "put"}
CONSTRUCTORS = {"__init__", "__post_init__"}


class Keeper(NamedTuple):
    """Whether what it stores in outlives a test may show only as it runs."""

    names: set[str]  # under which the value is found again; an attribute starts with a dot
    lasting: bool = True  # it stores in a global, a class or a default value
    holders: frozenset[tuple[str, ...]] = frozenset()  # or at these places in its parameters
    maker: int = 0  # or in a variable of the function with this first line
    stores: frozenset[int] = frozenset()  # the lines that store; with none, its caller does
    sources: frozenset[int] = frozenset()  # and those that the value may come from


def own_nodes(function: ast.AST) -> list[ast.AST]:
    nodes = list(ast.iter_child_nodes(function))
    for node in nodes:
        if not isinstance(node, FUNCTIONS):
            nodes += ast.iter_child_nodes(node)
    return nodes


def place_of(node: ast.AST) -> list[str]:
    """`a.b[0].c` gives a, .b and .c. Empty if it does not start from a name."""
    if isinstance(node, ast.Name):
        return [node.id]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args:
        inner = place_of(node.args[0]) if node.func.id in ("type", "vars", "getattr") else []
        return inner and ([*inner, ".__class__"] if node.func.id == "type" else inner)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return ["globals"] if node.func.id == "globals" else []
    if isinstance(node, (ast.Attribute, ast.Subscript)):
        inner = place_of(node.value)
        return [*inner, f".{node.attr}"] if inner and isinstance(node, ast.Attribute) else inner
    return []


def stored_place(node: ast.AST) -> list[str]:
    if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        return place_of(node)
    if not isinstance(node, ast.Call):
        return []
    name = getattr(node.func, "attr", None)
    if node.args and (name == "__setattr__" or getattr(node.func, "id", None) == "setattr"):
        return place_of(node.args[0])
    if name in STORING_METHODS and isinstance(node.func, ast.Attribute):
        return place_of(node.func.value)
    return []


def own_expressions(statement: ast.AST) -> list[ast.AST]:
    """All of a simple statement, or the header of a compound one."""
    parts = [n for n in ast.iter_child_nodes(statement) if not isinstance(n, BLOCKS)]
    return [node for part in parts for node in ast.walk(part)]


def lines_of(statement: Any) -> set[int]:
    ends = [getattr(node, "end_lineno", 0) or 0 for node in own_expressions(statement)]
    return set(range(statement.lineno, max([statement.lineno, *ends]) + 1))


def source_lines(statements: list[Any], storing: list[Any], variables: set[str]) -> set[int]:
    """Of the statements that share a local variable with a store, or decide whether it happens."""
    used = {
        statement: {n.id for n in own_expressions(statement) if isinstance(n, ast.Name)} & variables
        for statement in statements
    }
    chosen, size = set(storing), 0
    while size < len(chosen):
        size = len(chosen)
        last = max(statement.lineno for statement in storing)
        names = {name for statement in chosen for name in used[statement]}
        for statement in statements:
            holds_one = any(statement.lineno <= n.lineno <= statement.end_lineno for n in chosen)
            if holds_one or (statement.lineno <= last and used[statement] & names):
                chosen.add(statement)
    return {line for statement in chosen for line in lines_of(statement)}


def first_line(function: Any) -> int:
    return int(min(part.lineno for part in [function, *function.decorator_list]))


class Function:
    def __init__(self, node: Any, outer: Function | None) -> None:
        self.node, self.outer, self.nodes = node, outer, own_nodes(node)
        self.line = first_line(node)
        declared = [n for n in self.nodes if isinstance(n, (ast.Global, ast.Nonlocal))]
        self.declared = {name for n in declared for name in n.names}
        names = [n for n in self.nodes if isinstance(n, ast.Name)]
        self.variables = {n.id for n in names if isinstance(n.ctx, ast.Store)} - self.declared
        self.parameters = {n.arg for n in self.nodes if isinstance(n, ast.arg)}
        given = node.args
        defaults = [*zip(given.args[::-1], given.defaults[::-1])]
        defaults += zip(given.kwonlyargs, given.kw_defaults)
        self.defaults = {n.arg for n, value in defaults if isinstance(value, (ast.Dict, ast.List))}
        self.aliases = {
            target.id: place_of(n.value)
            for n in self.nodes
            if isinstance(n, ast.Assign)
            for target in n.targets
            if isinstance(target, ast.Name) and target.id in self.variables - self.parameters
        }

    def maker_of(self, name: str) -> Function | None:
        if name in self.variables | self.parameters:
            return self
        return self.outer and self.outer.maker_of(name)

    def places(self, statement: ast.AST) -> Iterator[list[str]]:
        """Where it stores, but for this call's own variables and the object that it makes."""
        for node in own_expressions(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                yield from [[node.id]] if node.id in self.declared else []
            elif place := stored_place(node):
                place = (self.aliases.get(place[0]) or place[:1]) + place[1:]
                is_new = self.node.name in CONSTRUCTORS and isinstance(node, ast.Attribute)
                if place[0] in self.parameters:
                    yield from [] if is_new and len(place) == 2 else [place]
                elif place[0] not in self.variables:
                    yield place

    def keeper(self) -> Keeper | None:
        statements = [node for node in self.nodes if isinstance(node, ast.stmt)]
        found = [(statement, place) for statement in statements for place in self.places(statement)]
        lasting, holders, maker = False, set(), 0
        for _, place in found:
            home = self.maker_of(place[0])
            if home is None or place[0] in home.defaults or ".__class__" in place:
                lasting = True
            elif home is self:
                holders.add(tuple(place))
            else:
                maker = max(maker, home.line)
        if not found:
            return None
        storing = [statement for statement, _ in found]
        return Keeper(
            {place[-1] for _, place in found} - (self.parameters - self.defaults),
            lasting,
            frozenset(holders),
            maker,
            frozenset(line for statement in storing for line in lines_of(statement)),
            frozenset(source_lines(statements, storing, self.variables)),
        )


def functions_in(node: ast.AST, outer: int = 0) -> Iterator[tuple[ast.AST, int]]:
    """Each with the first line of the function that it lies in."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            yield child, outer
            yield from functions_in(child, first_line(child))
        elif isinstance(child, BLOCKS):
            yield from functions_in(child, outer)


class Keepers:
    """Those of one file, by the first line of their code. Each is looked at only if it runs."""

    def __init__(self, source: bytes) -> None:
        self.nodes = {first_line(found[0]): found for found in functions_in(ast.parse(source))}
        self.functions: dict[int, Function] = {}

    def function_at(self, line: int) -> Function | None:
        if line in self.nodes and line not in self.functions:
            node, outer = self.nodes[line]
            self.functions[line] = Function(node, self.function_at(outer))
        return self.functions.get(line)

    def at(self, line: int) -> Keeper | None:
        function = self.function_at(line)
        return function.keeper() if function else None
