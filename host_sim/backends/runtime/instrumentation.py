"""Compiles a program's files, inserting the hook calls that virtual time requires."""

import __future__

import ast
import copy
import sys
import warnings
from collections.abc import Generator
from functools import lru_cache
from types import CodeType, coroutine
from typing import Any, override

from host_sim.backends.runtime import compatibility_checks, float32, heap, viper
from host_sim.backends.runtime.compatibility_checks import create_hook_call
from host_sim.backends.runtime.processor import HOST_EXCEPTIONS, PROGRAM_PATH_PREFIX, Processor
from host_sim.backends.runtime.unsupported import UnsupportedFeature
from host_sim.backends.warnings import WarningHandler
from host_sim.toolchain import compiler, syntax

_HOOK_BY_OPERATOR: dict[type, str] = {
    ast.Div: "__divide__",
    ast.Pow: "__power__",
    ast.Mult: "__multiply__",
}


def create_hooks(processor: Processor, warn: WarningHandler) -> dict[str, Any]:
    """Return the globals that the inserted code uses, by name."""
    return compatibility_checks.create_hooks(processor, warn) | {
        "__advance_clock__": processor.advance_clock,
        "__account_cpu_time__": processor.account_cpu_time,
        "__on_function_entry__": processor.on_function_entry,
        "__to_awaitable__": _to_awaitable,
        "__is_closing_generator__": _is_closing_generator,
        "__idle__": lambda: processor.sleep(1e9),
        "__float__": lru_cache(maxsize=1024)(lambda literal: float32.Float(repr(literal))),
        "__divide__": float32.divide,
        "__multiply__": heap.multiply,
        "__power__": float32.exponentiate,
        "__host_exceptions__": HOST_EXCEPTIONS,
        "__micropython_bytecode__": lambda function: function,
        "__micropython_native__": lambda function: function,
        "__micropython_viper__": viper.wrap_viper_function,
        "__micropython_asm_thumb__": lambda _: UnsupportedFeature("micropython.asm_thumb"),
    }


def _is_closing_generator() -> bool:
    """Return whether the current exception is a GeneratorExit, or has one as its context."""
    error = sys.exception()
    while error and not isinstance(error, GeneratorExit):
        error = error.__context__
    return bool(error)


@coroutine
def _to_awaitable(iterable: Any) -> Generator[Any, Any, Any]:
    return (yield from iterable)


@lru_cache(maxsize=256)
def compile_file(source: bytes, path: str, mode: str = "exec") -> CodeType:
    file_name = PROGRAM_PATH_PREFIX + path
    tree = syntax.parse_source(source, file_name, mode)
    if mode == "exec":  # eval() may be called too often to start a process each time
        _validate_with_mpy_cross(source, file_name)
    instrumenter = _Instrumenter(file_name)
    tree = ast.fix_missing_locations(compatibility_checks.CheckInserter().visit(tree))
    tree = instrumenter.visit(tree)
    flags = __future__.annotations.compiler_flag  # MicroPython never evaluates annotations
    with warnings.catch_warnings(action="ignore"):
        code = compile(tree, file_name, mode, flags, dont_inherit=True)
    return _unmangle_names(code, instrumenter.class_names)


def _validate_with_mpy_cross(source: bytes, file_name: str) -> None:
    """Raise the error that mpy-cross reports for `source`, as for `match` or a bad `const()`."""
    if error := compiler.get_compile_error(source):
        error_class = type(error.error_type, (SyntaxError,), {})  # such as ViperTypeError
        raise error_class(error.message, (file_name, error.line_number or 1, 0, ""))


def _unmangle_names(code: CodeType, class_names: list[str]) -> CodeType:
    """Undo CPython's mangling of `__speed` to `_Ball__speed` in `code`. MicroPython has none."""

    def unmangle_name(name: str) -> str:
        for class_name in class_names:
            if name.startswith(f"_{class_name}__"):
                return name.removeprefix(f"_{class_name}")
        return name

    constants = [  # they include the code of nested functions and classes
        _unmangle_names(constant, class_names) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    ]
    return code.replace(
        co_names=tuple(map(unmangle_name, code.co_names)), co_consts=tuple(constants)
    )


def _parse_statement(source: str, location_node: ast.AST) -> Any:
    """Parse the statement `source`, and give it the source location of `location_node`."""
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, location_node)
    return statement


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self.class_names: list[str] = []
        self._current_function: ast.AST | None = None
        self._declared_globals: set[str] = set()  # in the current function

    @override
    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if name := node.name.lstrip("_"):
            self.class_names.append(name)
        return self.generic_visit(node)

    @override
    def visit_TemplateStr(self, node: ast.TemplateStr) -> ast.AST:
        raise SyntaxError("a Pico has no t-strings", (self._file_name, node.lineno, 0, ""))

    @override
    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return create_hook_call("__float__", node) if isinstance(node.value, float) else node

    @override
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        hook_name = _HOOK_BY_OPERATOR.get(type(node.op))
        return (
            create_hook_call(hook_name, node.left, node.right, location=node.left)
            if hook_name
            else node
        )

    @override
    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.AST]:
        """Rewrite `a[i] /= b` as `a[i] = a[i] / b`, as on a Pico. Evaluate `a` and `i` once."""
        self.generic_visit(node)
        hook_name = _HOOK_BY_OPERATOR.get(type(node.op))
        if not hook_name:
            return node
        statements = []
        for field_name in ("value", "slice"):
            if hasattr(node.target, field_name):
                statements.append(_parse_statement(f"__{field_name}__ = 0", node))
                statements[-1].value = getattr(node.target, field_name)
                setattr(node.target, field_name, _parse_statement(f"__{field_name}__", node).value)
        current_value = copy.copy(node.target)
        current_value.ctx = ast.Load()
        new_value = create_hook_call(hook_name, current_value, node.value, location=node)
        return [*statements, ast.copy_location(ast.Assign([node.target], new_value), node)]

    @override
    def visit_Name(self, node: ast.Name) -> ast.AST:
        """Redirect explicit `__import__` calls. CPython's import statement needs `fromlist`."""
        if node.id == "__import__":
            node.id = "__import_by_name__"
        return node

    @override
    def visit_Global(self, node: ast.Global) -> ast.AST:
        """Drop repeated `global` names, which MicroPython allows even after a use."""
        node.names = [name for name in node.names if name not in self._declared_globals]
        self._declared_globals.update(node.names)
        return node if node.names else _parse_statement("pass", node)

    @override
    def visit_Await(self, node: ast.Await | ast.YieldFrom) -> ast.AST:
        """Treat `await` and `yield from` alike in any kind of function, as MicroPython does."""
        self.generic_visit(node)
        if not self._current_function:  # compile() reports the syntax error
            return node
        call = create_hook_call("__to_awaitable__", node.value)
        node_class = (
            ast.Await if isinstance(self._current_function, ast.AsyncFunctionDef) else ast.YieldFrom
        )
        return ast.copy_location(node_class(call), node)

    visit_YieldFrom = visit_Await  # noqa: N815

    @override
    def visit_While(self, node: ast.While | ast.For | ast.AsyncFor) -> ast.AST:
        self.generic_visit(node)
        is_infinite = isinstance(node, ast.While) and isinstance(node.test, ast.Constant)
        is_idle_loop = is_infinite and all(
            isinstance(statement, ast.Pass) for statement in node.body
        )
        node.body.insert(
            0, _parse_statement("__idle__()" if is_idle_loop else "__advance_clock__()", node)
        )
        return node

    visit_For = visit_AsyncFor = visit_While  # noqa: N815

    @override
    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, _parse_statement("not __account_cpu_time__()", node.iter).value)
        return node

    @override
    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.generic_visit(node)
        or_expression = _parse_statement("__on_function_entry__() or body", node).value
        or_expression.values[1] = node.body
        node.body = or_expression
        return node

    @override
    def visit_Try(self, node: ast.Try) -> ast.AST:
        """Prevent clauses from catching the host's Ctrl-C or running after power-off."""
        self.generic_visit(node)
        for clause in node.handlers:
            clause.body.insert(0, _parse_statement("__advance_clock__(0)", clause.body[0]))
        if node.finalbody:
            node.finalbody.insert(0, _parse_statement("__advance_clock__(0)", node.finalbody[0]))
        first_clause = _parse_statement(
            "try: pass\nexcept __host_exceptions__: raise", node
        ).handlers[0]
        node.handlers.insert(0, first_clause)
        return node

    @override
    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        outer_scope = self._current_function, self._declared_globals
        self._current_function, self._declared_globals = node, set()
        self.generic_visit(node)
        self._current_function, self._declared_globals = outer_scope
        node.body.insert(0, _parse_statement("__on_function_entry__()", node))
        if node.name == "__del__":  # MicroPython never calls it
            node.name = "__never_called__"
        is_resumable = any(
            isinstance(child, ast.Yield | ast.YieldFrom | ast.Await) for child in ast.walk(node)
        )
        # CPython closes an abandoned generator, and would print any error that this raises.
        if is_resumable:
            guard = _parse_statement(
                "try: pass\nexcept:\n if not __is_closing_generator__(): raise", node
            )
            guard.body = node.body
            node.body = [guard]
        # MicroPython's compiler handles these decorators, so they need no import.
        for index, decorator in enumerate(node.decorator_list):
            match decorator:
                case ast.Attribute(ast.Name("micropython"), name):
                    node.decorator_list[index] = _parse_statement(
                        f"__micropython_{name}__", node
                    ).value
        return node

    visit_AsyncFunctionDef = visit_FunctionDef  # noqa: N815

    @override
    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """Make `NAME = const(...)` define a module-level name from any scope."""
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("const"), [value])):
                node.targets += _parse_statement(f"globals()[{name!r}] = 0", node).targets
                node.value = value
        return node
