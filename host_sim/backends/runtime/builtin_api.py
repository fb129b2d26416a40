"""The attributes and keyword arguments that MicroPython's built-in types and functions have.

tests/emulator/test_builtin_api.py compares these tables with MicroPython itself.
"""

import array
import builtins
from collections import OrderedDict
from collections.abc import Callable
from functools import lru_cache
from types import BuiltinMethodType, FunctionType, GeneratorType, MethodDescriptorType, MethodType
from typing import Any

from host_sim.backends.runtime import buffers

_TEXT_METHODS = """
    center count endswith find format index isalpha isdigit islower isspace isupper join lower
    lstrip partition replace rfind rindex rpartition rsplit rstrip split splitlines startswith strip
    upper
"""
_DICT_METHODS = "clear copy fromkeys get items keys pop popitem setdefault update values"
_FROZENSET_METHODS = (
    "copy difference intersection isdisjoint issubset issuperset symmetric_difference union"
)
ATTRIBUTES_BY_TYPE: dict[type, str] = {
    array.array: "append extend",
    bool: "",
    bytearray: _TEXT_METHODS + "append decode extend fromhex hex",
    bytes: _TEXT_METHODS + "decode fromhex hex",
    complex: "imag real",
    dict: _DICT_METHODS,
    float: "",
    frozenset: _FROZENSET_METHODS,
    GeneratorType: "close pend_throw send throw",
    int: "from_bytes to_bytes",
    list: "append clear copy count extend index insert pop remove reverse sort",
    memoryview: "hex itemsize",
    OrderedDict: _DICT_METHODS,
    range: "start step stop",
    set: _FROZENSET_METHODS + " add clear difference_update discard intersection_update pop remove"
    " symmetric_difference_update update",
    str: _TEXT_METHODS + "encode",
    tuple: "count index",
    BaseException: "args",
    **dict.fromkeys(map(type, ({}.keys(), {}.values(), {}.items())), ""),
}
# All other built-in functions and methods take only positional arguments.
NAMES_WITH_KEYWORDS = {"dict", "enumerate", "format", "max", "min", "open", "print"}
NAMES_WITH_KEYWORDS |= {"sort", "sorted", "splitlines", "to_bytes", "update"}

_MISSING_ATTRIBUTES_BY_TYPE = {
    value_type: {name for name in dir(value_type) if name[0] != "_"} - set(names.split())
    for value_type, names in ATTRIBUTES_BY_TYPE.items()
}
_MISSING_ATTRIBUTES_BY_TYPE[tuple] |= {"_asdict", "_fields", "_make", "_replace"}  # of a namedtuple
CHECKED_ATTRIBUTES = set[str]().union(*_MISSING_ATTRIBUTES_BY_TYPE.values())


def validate_attribute_read(name: str, owner: Any) -> Any:
    """Return `owner`. Raise AttributeError if only CPython has its attribute `name`."""
    is_class = isinstance(owner, type)
    owner_class: Any = owner if is_class else type(owner)
    if _is_cpython_only(owner_class, name) and (
        is_class or name not in getattr(owner, "__dict__", ())
    ):
        subject = "type object '{}'" if is_class else "'{}' object"
        raise AttributeError(f"{subject.format(owner_class.__name__)} has no attribute '{name}'")
    return owner


@lru_cache(1024)
def _is_cpython_only(owner_class: type, name: str) -> bool:
    for base in owner_class.__mro__:
        if base in _MISSING_ATTRIBUTES_BY_TYPE:
            return name in _MISSING_ATTRIBUTES_BY_TYPE[base]
        if name in vars(base) and "_field_defaults" not in vars(base):  # not a namedtuple's own
            return False
    return False


def validate_attribute_write(name: str, owner: Any) -> Any:
    """Return `owner`. Raise AttributeError if it is a function, which has no attributes to set."""
    if type(owner) is FunctionType:
        raise AttributeError(f"'function' object has no attribute '{name}'")
    return owner


def _is_builtin(function: Any) -> bool:
    if isinstance(function, BuiltinMethodType | MethodDescriptorType):
        owner = getattr(function, "__self__", getattr(function, "__objclass__", None))
        owner_class = owner if isinstance(owner, type) else type(owner)
        return owner is builtins or issubclass(owner_class, tuple(ATTRIBUTES_BY_TYPE))
    is_class_or_method = isinstance(function, type | MethodType)
    return is_class_or_method and function.__module__ in ("builtins", buffers.__name__)


def restrict_keywords(function: Any) -> Any:
    """Return `function`, or if it is built in, a wrapper that rejects keywords as a Pico does."""
    if not _is_builtin(function):
        return function
    # set.update() takes no keywords, unlike dict.update().
    is_set_method = isinstance(getattr(function, "__self__", None), set)
    if function.__name__ in NAMES_WITH_KEYWORDS and not is_set_method:
        return function

    def call_without_keywords(*arguments: Any, **keywords: Any) -> Any:
        if function is property:
            if keywords.keys() - {"doc"}:
                raise TypeError("extra keyword arguments given")
        elif keywords and function in (str, bytes):
            raise NotImplementedError(
                "keyword argument(s) not implemented - use normal args instead"
            )
        elif keywords:
            raise TypeError("function doesn't take keyword arguments")
        return function(*arguments, **keywords)

    return call_without_keywords


def _get_attribute(owner: Any, name: str, /, *default: Any) -> Any:
    try:
        return getattr(validate_attribute_read(name, owner), name)
    except AttributeError:
        if not default:
            raise
        return default[0]


def _has_attribute(owner: Any, name: str, /) -> bool:
    missing = object()
    return _get_attribute(owner, name, missing) is not missing


def _iterate_reversed(items: Any, /) -> Any:
    """Iterate backwards. MicroPython indexes any mapping as if it were a sequence."""
    return (
        map(items.__getitem__, range(len(items))[::-1])
        if isinstance(items, dict)
        else reversed(items)
    )


BUILTIN_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "getattr": _get_attribute,
    "hasattr": _has_attribute,
    "reversed": _iterate_reversed,
    "setattr": lambda owner, name, value, /: setattr(
        validate_attribute_write(name, owner), name, value
    ),
}
