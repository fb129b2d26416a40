"""Detects constructs that CPython accepts and MicroPython does not.

They depend on run-time types, so each candidate expression is wrapped in a run-time check.
"""

import array
import ast
from typing import Any, override

from host_sim.backends.modules.errno import set_errno
from host_sim.backends.runtime import builtin_api, heap
from host_sim.backends.runtime.processor import Processor
from host_sim.backends.warnings import WarningHandler, WarningKind

_TYPES_WITHOUT_SLICE_STEP = str, bytes, bytearray, tuple, memoryview, array.array
_ALLOCATING_BUILTINS = ("bytearray", "dict", "float", "list", "set", "sorted", "str")
_COLLECTION_NODES = ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp
_GROWTH_METHODS = ("add", "append", "extend", "insert")
_CONTAINER_FACTORIES = ("array", "bytearray", "bytes", "dict", "list", "set", "sorted", "tuple")
_CONTAINER_METHODS = ("center", "format", "fromkeys", "join", "read", "replace")


def create_hooks(processor: Processor, warn: WarningHandler) -> dict[str, Any]:
    """Return the globals that the code inserted by CheckInserter uses, by name."""

    def raise_heap_locked() -> None:
        if processor.is_on_second_core:  # hard IRQ handlers run on the first core
            return
        warn(WarningKind.HARD_IRQ_ALLOCATION)
        raise MemoryError("memory allocation failed, heap is locked")

    return {
        "__interrupt_queue__": processor.interrupt_queue,
        "__raise_heap_locked__": raise_heap_locked,
        "__validate_attribute_read__": builtin_api.validate_attribute_read,
        "__validate_attribute_write__": builtin_api.validate_attribute_write,
        "__restrict_keywords__": builtin_api.restrict_keywords,
        "__validate_size__": heap.validate_size,
        "__validate_source__": heap.validate_source,
        "__get_stepped_slice__": _get_stepped_slice,
        "__validate_target_step__": _validate_target_step,
        "__wrap_sort_key__": lambda key: _wrap_sort_key(key, warn),
        "__set_errno__": set_errno,
    }


def _get_stepped_slice(items: Any, start: Any, stop: Any, step: Any) -> Any:
    if step not in (None, 1) and isinstance(items, _TYPES_WITHOUT_SLICE_STEP):
        raise NotImplementedError("only slices with step=1 (aka None) are supported")
    return items[start:stop:step]


def _wrap_sort_key(key: Any, warn: WarningHandler) -> Any:
    """Wrap `key` to warn of equal sort keys. CPython's sort is stable, and a Pico's is not."""
    if not callable(key):
        return key
    first_item_by_key: dict[Any, Any] = {}

    def get_checked_key(item: Any) -> Any:
        value = key(item)
        if (
            isinstance(value, int | float | str)
            and first_item_by_key.setdefault(value, item) is not item
        ):
            warn(WarningKind.UNSTABLE_SORT)
        return value

    return get_checked_key


def _validate_target_step(step: Any) -> Any:
    if step not in (None, 1):
        raise NotImplementedError
    return step


def create_hook_call(name: str, *arguments: ast.expr, location: ast.AST | None = None) -> ast.Call:
    """Return a call of the hook `name`, with the line of `location` or of its last argument."""
    hook = ast.copy_location(ast.Name(name, ast.Load()), location or arguments[-1])
    return ast.copy_location(ast.Call(hook, list(arguments), []), hook)


class CheckInserter(ast.NodeTransformer):
    @override
    def visit(self, node: ast.AST) -> Any:
        is_allocating, can_be_large = _is_allocating(node), _can_be_large(node)
        target_check = _create_size_check(node.target) if isinstance(node, ast.AugAssign) else None
        new_node = super().visit(node)
        if isinstance(new_node, ast.AugAssign):
            if is_allocating:
                new_node.value = _add_allocation_check(new_node.value)
            if can_be_large and not target_check:
                new_node.value = create_hook_call("__validate_size__", new_node.value)
            return [new_node, target_check] if can_be_large and target_check else new_node
        if can_be_large:
            new_node = create_hook_call("__validate_size__", new_node)
        return _add_allocation_check(new_node) if is_allocating else new_node

    @override
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Leave viper functions unchecked. They work on machine words, and must be fast."""
        is_viper = "micropython.viper" in map(ast.unparse, node.decorator_list)
        return node if is_viper else self.generic_visit(node)

    @override
    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        """Check the size of a container after a call of its extend()."""
        match node.value:
            case ast.Call(ast.Attribute(owner, "extend")) if check := _create_size_check(owner):
                self.generic_visit(node)
                return [node, check]
        return self.generic_visit(node)

    @override
    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Rewrite `text.zfill` as `__validate_attribute_read__("zfill", text).zfill`."""
        self.generic_visit(node)
        name, is_read = ast.Constant(node.attr), isinstance(node.ctx, ast.Load)
        if is_read and node.attr in _GROWTH_METHODS:
            node.value = create_hook_call("__validate_size__", node.value)
        if is_read and node.attr in builtin_api.CHECKED_ATTRIBUTES:
            node.value = create_hook_call("__validate_attribute_read__", name, node.value)
        elif not is_read and getattr(node.value, "id", None) != "self":
            node.value = create_hook_call("__validate_attribute_write__", name, node.value)
        return node

    @override
    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Rewrite `text[::-1]` as `__get_stepped_slice__(text, None, None, -1)`."""
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):  # a dict grows in this way
            node.value = create_hook_call("__validate_size__", node.value)
        match node:
            case ast.Subscript(items, ast.Slice(start, stop, step), ast.Load()) if step:
                bounds = [bound or ast.Constant(None) for bound in (start, stop, step)]
                return create_hook_call("__get_stepped_slice__", items, *bounds, location=node)
            case ast.Subscript(_, ast.Slice(step=step) as target) if step:  # del items[::2]
                target.step = create_hook_call("__validate_target_step__", step)
        return node

    @override
    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("OSError"), [_]):  # on a Pico, OSError(5) has an errno
                return create_hook_call("__set_errno__", node)
            case ast.Call(ast.Name("sorted") | ast.Attribute(_, "sort"), _, keywords):
                for keyword in keywords:
                    if keyword.arg == "key":
                        keyword.value = create_hook_call("__wrap_sort_key__", keyword.value)
        match node:
            case ast.Call(ast.Name(name), [source]) if name in _CONTAINER_FACTORIES:
                if not isinstance(source, ast.Starred):
                    node.args = [
                        create_hook_call("__validate_source__", ast.Name(name, ast.Load()), source)
                    ]
        if node.keywords:
            node.func = create_hook_call("__restrict_keywords__", node.func)
        return node

    @override
    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        node.value = self.visit(node.value)  # format_spec must remain a JoinedStr
        return node


def _can_be_large(node: ast.AST) -> bool:
    """Return whether `node` may create a container of any size. heap.multiply() checks `*`."""
    match node:
        case ast.BinOp(left, ast.Add(), right) | ast.AugAssign(left, ast.Add(), right):
            constants = [side.value for side in (left, right) if isinstance(side, ast.Constant)]
            return not any(isinstance(value, int | float) for value in constants)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name in _CONTAINER_FACTORIES or name in _CONTAINER_METHODS
    return isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp)


def _create_size_check(container: ast.expr) -> ast.stmt | None:
    """Return a statement that checks `container`, or None if it is not `name` or `name.field`."""
    match container:
        case ast.Name(name):
            value: ast.expr = ast.Name(name, ast.Load())
        case ast.Attribute(ast.Name(name), field):
            value = ast.Attribute(ast.Name(name, ast.Load()), field, ast.Load())
        case _:
            return None
    return ast.copy_location(
        ast.Expr(create_hook_call("__validate_size__", value, location=container)), container
    )


def _add_allocation_check(value: ast.expr) -> ast.expr:
    """Prefix the expression `value` with an inline check that fails in a hard IRQ handler.

    `[x]` becomes `(__interrupt_queue__.is_in_hard_irq and __raise_heap_locked__()) or [x]`.
    """
    is_in_hard_irq = ast.Attribute(
        ast.Name("__interrupt_queue__", ast.Load()), "is_in_hard_irq", ast.Load()
    )
    check = ast.BoolOp(
        ast.And(), [is_in_hard_irq, create_hook_call("__raise_heap_locked__", location=value)]
    )
    return ast.copy_location(ast.BoolOp(ast.Or(), [check, value]), value)


def _is_allocating(node: ast.AST) -> bool:
    """Return whether `node` always allocates on a Pico. `x * y` does so only for floats."""
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return False
    match node:
        case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
            return isinstance(operator, ast.Div) or _has_float_or_str_constant(left, right)
        case ast.JoinedStr(parts):
            return any(isinstance(part, ast.FormattedValue) for part in parts)
        case ast.Subscript(_, ast.Slice()):
            return True
        case ast.Call(ast.Name(name)) if name in _ALLOCATING_BUILTINS:
            return True
        case ast.Call(ast.Attribute(ast.Constant(str()), "format" | "join")):
            return True
        case ast.Call(ast.Attribute(ast.Name("time" | "utime"), "time" | "localtime")):
            return True  # a Unix timestamp does not fit in a small int
        case ast.Call(_, arguments):
            return any(map(_is_new_tuple, arguments))
    return isinstance(node, _COLLECTION_NODES)


def _has_float_or_str_constant(*operands: ast.AST) -> bool:
    constants = [operand.value for operand in operands if isinstance(operand, ast.Constant)]
    return any(isinstance(value, float | str) for value in constants)


def _is_new_tuple(node: ast.AST) -> bool:
    """Return whether `node` is a tuple that contains a call, such as `(pin, ticks_ms())`.

    A tuple of names may consist of constants, which the compiler allocates in advance.
    """
    return isinstance(node, ast.Tuple) and any(isinstance(item, ast.Call) for item in node.elts)
