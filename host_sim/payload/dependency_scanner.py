"""Static analysis of one source file: the modules that it imports and the files that it opens."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from host_sim.toolchain import syntax

_DYNAMIC_CODE_FUNCTIONS = ("exec", "execfile", "__import__")
_LISTING_FUNCTIONS = ("listdir", "ilistdir")
_FORMAT_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[-+0-9.]*[a-zA-Z]")  # {0:02} or %02d
_WILDCARD = "*"

type _Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
type _Variable = tuple[_Scope, str]


class Import(NamedTuple):
    module: str  # as a path, such as parts/count
    line_number: int
    is_guarded: bool  # inside a `try`, an `if` or a function, so it is not certain to run or fail


class _FileAccess(NamedTuple):
    """The access that the mode argument of an open() allows."""

    can_read: bool
    can_write: bool


class SourceDependencies:
    """The dependencies of the file at `path`. A file with a syntax error has none."""

    def __init__(self, path: str, source: bytes) -> None:
        self.imports: list[Import] = []
        self.possible_submodules: set[str] = set()  # in `from a import b`, b may be a module
        self.import_directories: set[str] = set()  # candidates for addition to sys.path
        self.read_names: set[str] = set()  # the literal names in an open() that reads
        self.other_strings: set[str] = set()  # any of them may reach an open(variable)
        # What each open() of a non-literal can name, as a glob. For open(variable) that is "*".
        self.read_globs: set[str] = set()
        self.write_globs: set[str] = set()
        self.files_entries: list[str] | None = None  # the entries of FILES, if it is defined
        self.dynamic_name_lines: list[int] = []  # lines that compute a name at run time
        self._path = path
        self._consumed_nodes: set[ast.AST] = set()  # strings and calls already classified
        self._changes_import_path = False
        if path.endswith(".mpy"):  # compiled, so its imports cannot be read
            self.dynamic_name_lines.append(1)
            return
        try:
            tree = syntax.parse_source(source)
        except syntax.PARSE_ERRORS:
            return
        self._variables = _VariableIndex(tree)
        for node, is_guarded in _walk_with_guards(tree, is_main=path == "main.py"):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._scan_import(node, is_guarded=is_guarded)
            else:
                self._scan_node(node)
        self._consumed_nodes.update(self._variables.find_values_used_only_by(self._consumed_nodes))
        other_nodes = (node for node in ast.walk(tree) if node not in self._consumed_nodes)
        self.other_strings.update(_get_string_literals(other_nodes))
        if self._changes_import_path:
            self.import_directories.update(_get_string_literals(ast.walk(tree)))

    def _scan_import(self, node: ast.Import | ast.ImportFrom, *, is_guarded: bool) -> None:
        names = [alias.name.replace(".", "/") for alias in node.names]
        if isinstance(node, ast.Import):
            self.imports += [Import(name, node.lineno, is_guarded) for name in names]
            return
        package = self._path.split("/")[: -node.level]  # empty for an absolute import
        module = "/".join(package + (node.module.split(".") if node.module else []))
        self.imports.append(Import(module, node.lineno, is_guarded))
        self.possible_submodules.update(f"{module}/{name}" for name in names)

    def _scan_node(self, node: ast.AST) -> None:
        match node:
            case ast.JoinedStr(parts) if len(parts) > 1:  # a part of a string is not a whole name
                self._consumed_nodes.update(parts)
            case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
                self._consumed_nodes.update(n for n in (left, right) if isinstance(n, ast.Constant))
            case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Call(function) as listing_call]):
                if _get_function_name(function) in _LISTING_FUNCTIONS:  # "best.txt" in os.listdir()
                    self._consumed_nodes.add(listing_call)
            case ast.Assign([ast.Name("FILES")], value) | ast.AnnAssign(
                ast.Name("FILES"), _, value
            ):
                if isinstance(value, ast.List | ast.Tuple):
                    self._scan_files_list(value.elts)
            case ast.Call(ast.Name("open") | ast.Attribute(ast.Name("io" | "uio"), "open")):
                if file_argument := _get_argument(node, 0, "file"):
                    self._scan_open(file_argument, _parse_open_mode(node))
            case ast.Attribute(ast.Name("sys" | "usys"), "path") | ast.Attribute(_, "chdir"):
                self._changes_import_path = True
            case ast.Call(ast.Name(name)) if name in _DYNAMIC_CODE_FUNCTIONS:
                self.dynamic_name_lines.append(node.lineno)
            case ast.Call(function) if _get_function_name(function) in _LISTING_FUNCTIONS:
                if node not in self._consumed_nodes:
                    self.dynamic_name_lines.append(node.lineno)

    def _scan_files_list(self, items: list[ast.expr]) -> None:
        entries = _get_string_literals(items)
        if len(entries) == len(items):  # otherwise FILES is an unrelated variable
            self.files_entries = (self.files_entries or []) + entries

    def _scan_open(self, file_argument: ast.expr, access: _FileAccess) -> None:
        is_variable = isinstance(file_argument, ast.Name)
        self._consumed_nodes.update([file_argument] if access.can_read else ast.walk(file_argument))
        for value in self._variables.get_values(file_argument):
            is_literal = isinstance(value, ast.Constant)
            glob = _create_glob(value)
            if access.can_write and (is_variable or not is_literal):
                self.write_globs.add(glob)
            if access.can_read:
                (self.read_names if is_literal else self.read_globs).add(glob)
            is_computed = isinstance(file_argument, ast.JoinedStr | ast.BinOp | ast.Call)
            if access.can_read and not is_literal and (is_computed or glob != _WILDCARD):
                self.dynamic_name_lines.append(file_argument.lineno)


class _VariableIndex:
    """The values assigned to each variable of a file, and the scopes of each use."""

    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._values: dict[_Variable, list[ast.AST]] = defaultdict(list)
        self._scopes_by_use: dict[ast.Name, list[_Scope]] = {}
        global_variables: set[_Variable] = set()
        pending: list[tuple[ast.AST, ast.AST, list[_Scope]]] = [(tree, tree, [])]
        while pending:
            node, parent, scopes = pending.pop()
            match node:
                case ast.Module() | ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                    scopes = [node, *scopes]
                case ast.Global(names):
                    global_variables.update((scopes[0], name) for name in names)
                case ast.Name(_, ast.Load()):
                    self._scopes_by_use[node] = scopes
                case ast.Name(name) | ast.arg(name):
                    is_assignment = isinstance(parent, ast.Assign | ast.AnnAssign)
                    value = getattr(parent, "value", None) if is_assignment else None
                    self._values[scopes[0], name].append(value or node)
            pending += [(child, node, scopes) for child in ast.iter_child_nodes(node)]
        for scope, name in global_variables:
            values = self._values.pop((scope, name), [])
            self._values[tree, name] += values

    def get_values(self, expression: ast.expr) -> list[ast.AST]:
        """Return what is assigned to `expression` if it is a variable, else just `expression`."""
        if not isinstance(expression, ast.Name):
            return [expression]
        return self._values.get(self._resolve_variable(expression)) or [expression]

    def find_values_used_only_by(self, nodes: set[ast.AST]) -> list[ast.AST]:
        """Return the values of each variable that is used, but only by some of `nodes`."""
        used_inside = {self._resolve_variable(use) for use in self._scopes_by_use if use in nodes}
        used_outside = {
            self._resolve_variable(use) for use in self._scopes_by_use if use not in nodes
        }
        return [
            value
            for variable in used_inside - used_outside
            for value in self._values.get(variable, [])
        ]

    def _resolve_variable(self, use: ast.Name) -> _Variable:
        candidates = ((scope, use.id) for scope in self._scopes_by_use[use])
        return next((each for each in candidates if each in self._values), (self._tree, use.id))


def _create_glob(node: ast.AST) -> str:
    """Return a glob for the strings that `node` can produce: f"frame{n}.txt" gives frame*.txt."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return "".join(map(_create_glob, parts))
        case ast.BinOp(left, ast.Add(), right):
            return _create_glob(left) + _create_glob(right)
        case ast.BinOp(ast.Constant(str(template)), ast.Mod()) | ast.Call(
            ast.Attribute(ast.Constant(str(template)), "format")
        ):
            return _FORMAT_PLACEHOLDER.sub(_WILDCARD, template)
    return _WILDCARD


def _parse_open_mode(call: ast.Call) -> _FileAccess:
    match _get_argument(call, 1, "mode"):
        case None:
            return _FileAccess(can_read=True, can_write=False)
        case ast.Constant(str(mode)):
            return _FileAccess(
                can_read="r" in mode or {"a", "+"} <= set(mode),
                can_write=bool(set(mode) & set("wax+")),
            )
    return _FileAccess(can_read=True, can_write=True)


def _get_argument(call: ast.Call, index: int, keyword: str) -> ast.expr | None:
    """Return the argument at `index` or named `keyword`, or a * or ** one that may hold it."""
    positional = [each for each in call.args if isinstance(each, ast.Starred)] or call.args[index:]
    named = [each.value for each in call.keywords if each.arg in (keyword, None)]
    return next(iter(positional + named), None)


def _walk_with_guards(tree: ast.Module, *, is_main: bool) -> Iterator[tuple[ast.AST, bool]]:
    """Yield each node before its children, with whether it is guarded."""
    pending: list[tuple[ast.AST, bool]] = [(tree, False)]
    while pending:
        node, is_guarded = pending.pop()
        yield node, is_guarded
        guards_children = is_guarded or _is_guard(node, is_main=is_main)
        pending += [(child, guards_children) for child in ast.iter_child_nodes(node)]


def _is_guard(node: ast.AST, *, is_main: bool) -> bool:
    """Return whether a program can work although an import inside `node` would fail."""
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
            return not is_main
        case ast.Try(handlers=handlers):
            exception_names = "ImportError", "ModuleNotFoundError"
            return any(syntax.catches_exception(handler, *exception_names) for handler in handlers)
    return isinstance(node, ast.If | ast.FunctionDef | ast.AsyncFunctionDef)


def _get_function_name(node: ast.AST) -> str | None:
    """Return "listdir" for both `listdir` and `os.listdir`."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return None


def _get_string_literals(nodes: Iterable[ast.AST]) -> list[str]:
    return [
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
