"""Runs the files on a Pico's filesystem, and provides the builtins, `sys` and imports."""

import builtins
import posixpath
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from host_sim.backends.modules import registry
from host_sim.backends.runtime import (
    buffers,
    builtin_api,
    conversions,
    float32,
    instrumentation,
    tracebacks,
    viper,
)
from host_sim.backends.runtime.filesystem import MemoryFilesystem
from host_sim.backends.runtime.processor import (
    Processor,
    ProgramKeyboardInterrupt,
    halt_unsupported,
)
from host_sim.backends.runtime.stdin import StdinBuffer
from host_sim.backends.runtime.unsupported import UnsupportedFeature
from host_sim.backends.warnings import WarningHandler, WarningKind

_BUILTIN_NAMES = """
    ArithmeticError AssertionError AttributeError BaseException EOFError Ellipsis Exception
    GeneratorExit ImportError IndentationError IndexError KeyError LookupError MemoryError NameError
    NotImplemented NotImplementedError OSError OverflowError RuntimeError StopAsyncIteration
    StopIteration SyntaxError SystemExit TypeError UnicodeError ValueError ZeroDivisionError
    __build_class__ abs all any bin bool bytes callable chr classmethod complex delattr dict
    dir divmod enumerate filter frozenset globals hash hex id int
    isinstance issubclass iter len list locals map max memoryview min next object oct ord
    property range repr round set slice sorted staticmethod str sum super tuple
    type zip
"""
# A file of the same name shadows any built-in module except these.
_UNSHADOWABLE_MODULES = ("builtins", "cmath", "framebuf", "gc", "math", "micropython", "sys")
# A file cannot shadow a module's u-prefixed alias, such as urandom, except for these modules.
_FROZEN_MODULES = ("asyncio", "requests")
_MAX_MISSING_FILE_COUNT = 10


class Interpreter:
    def __init__(
        self,
        processor: Processor,
        filesystem: MemoryFilesystem,
        builtin_modules: dict[str, dict[str, Any]],
        write: Callable[[str], None],
        stdin_buffer: StdinBuffer,
        warn: WarningHandler,
    ) -> None:
        self._stdin_buffer = stdin_buffer
        self._filesystem = filesystem
        self._write = write
        self.imported_modules: set[str] = set()  # only shadowable built-in modules
        self.missing_files: list[str] = []  # paths for which open() failed
        self._builtin_modules: dict[str, Any] = {
            name: UnsupportedFeature(name) for name in registry.UNSUPPORTED_MODULES.split()
        }
        for name, attributes in (
            builtin_modules | {"sys": self._create_sys_attributes(), "builtins": {}}
        ).items():
            self._builtin_modules[name] = ModuleType(name)
            vars(self._builtin_modules[name]).update(attributes)
        self._sys = self._builtin_modules["sys"]
        self._builtins = vars(self._builtin_modules["builtins"])
        self._builtins |= {
            **{name: getattr(builtins, name) for name in _BUILTIN_NAMES.split()},
            **{name: UnsupportedFeature(f"{name}()") for name in ("execfile", "help")},
            **instrumentation.create_hooks(processor, warn),
            **viper.CASTS,
            **builtin_api.BUILTIN_FUNCTIONS,
            "KeyboardInterrupt": ProgramKeyboardInterrupt,
            "input": stdin_buffer.input,
            "__import__": self._import_module,
            "__import_by_name__": self._import_by_name,
            "bytearray": buffers.Bytearray,
            "compile": _compile_source,
            "eval": partial(self._evaluate_code, "eval"),
            "exec": partial(self._evaluate_code, "exec"),
            "float": float32.Float,
            "open": self._open_file,
            "pow": float32.wrap_float32_result(builtin_api.restrict_keywords(pow)),
            "print": self._print_values,
        }
        self._main_module = ModuleType("__main__")  # boot.py and main.py share it
        for name in ("machine", "rp2"):
            setattr(
                self._main_module, name, _create_implicit_module(self._builtin_modules[name], warn)
            )

    def run_file(self, name: str) -> None:
        """Execute the file `name` in `__main__`, if it exists."""
        if self._filesystem.resolve(name) in self._filesystem.files:
            self._execute_file(name, self._main_module)

    def evaluate_in_main(self, code: CodeType) -> Any:
        return self._evaluate_code("eval", code, vars(self._main_module))

    def _create_sys_attributes(self) -> dict[str, Any]:
        def write(text: str | bytes) -> int:
            self._write(text if isinstance(text, str) else bytes(text).decode(errors="replace"))
            return len(text)

        console = SimpleNamespace(write=write, buffer=SimpleNamespace(write=write))
        return {
            "argv": [],
            "byteorder": "little",
            "exit": sys.exit,
            "implementation": SimpleNamespace(
                name="micropython", version=(1, 29, 0, ""), _machine="Raspberry Pi Pico with RP2040"
            ),
            "maxsize": 2**31 - 1,
            "modules": {},
            "path": ["", ".frozen", "/lib"],
            "platform": "rp2",
            "print_exception": self._print_exception,
            "stderr": console,
            "stdin": self._stdin_buffer.stdin,
            "stdout": console,
            "version": "3.4.0; MicroPython v1.29.0",
            "version_info": (3, 4, 0),
        }

    def _open_file(self, path: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._filesystem.open(path, *args, **kwargs)
        except OSError:
            name = self._filesystem.resolve(path)
            if name not in self.missing_files and len(self.missing_files) < _MAX_MISSING_FILE_COUNT:
                self.missing_files.append(name)
            raise

    def _print_values(
        self, *values: object, sep: str = " ", end: str = "\n", file: Any = None
    ) -> None:
        (file.write if file else self._write)(sep.join(map(str, values)) + end)

    def _print_exception(self, error: BaseException, file: Any = None) -> None:
        self._print_values(tracebacks.format_exception(error), end="", file=file)

    def _evaluate_code(self, mode: str, code: Any, *scopes: dict[str, Any]) -> Any:
        caller = sys._getframe(1)
        scopes = scopes or (caller.f_globals, caller.f_locals)
        scopes[0]["__builtins__"] = self._builtins
        is_source = isinstance(code, str | bytes)
        return eval(_compile_source(code, "<string>", mode) if is_source else code, *scopes)

    def _execute_file(self, path: str, module: ModuleType) -> None:
        resolved_path = self._filesystem.resolve(path)
        vars(module).update(__builtins__=self._builtins, __file__=path)
        exec(
            instrumentation.compile_file(self._filesystem.files[resolved_path], resolved_path),
            vars(module),
        )

    def _import_module(
        self,
        name: str,
        scope: dict[str, Any] | None = None,
        _: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if level and scope:
            parts = scope["__name__"].split(".") + ["__init__"] * ("__path__" in scope)
            if level >= len(parts):
                raise ImportError("can't perform relative import")
            name = ".".join(filter(None, [*parts[:-level], name]))
        module = self._load_module(name)
        for child in fromlist or ():
            if child != "*" and not hasattr(module, child):
                if not hasattr(module, "__path__"):
                    raise ImportError(f"can't import name {child}")
                self._load_module(f"{name}.{child}")
        return module if fromlist else self._load_module(name.partition(".")[0])

    def _import_by_name(
        self,
        name: str,
        _: object = None,
        __: object = None,
        fromlist: object = None,
        level: int = 0,
    ) -> Any:
        """Implement an explicit `__import__()` call.

        MicroPython ignores the contents of `fromlist`: for "a.b", any value but None returns `b`
        instead of `a`.
        """
        scope = sys._getframe(1).f_globals
        return self._import_module(name, scope, None, () if fromlist is None else ["*"], level)

    def _load_module(self, name: str) -> Any:
        loaded_modules = self._sys.modules
        if name in loaded_modules and self._sys.path:
            return loaded_modules[name]
        if name in _UNSHADOWABLE_MODULES:
            return self._builtin_modules[name]
        if (
            name[:1] == "u"
            and name[1:] in self._builtin_modules
            and name[1:] not in _FROZEN_MODULES
        ):
            return self._builtin_modules[name[1:]]
        package, _, base_name = name.rpartition(".")
        parent = self._load_module(package) if package else None
        directories = getattr(parent, "__path__", []) if package else self._sys.path
        for directory in directories:
            if module := self._load_from_path(posixpath.join(directory, base_name), name):
                if parent:
                    setattr(parent, base_name, module)
                return module
        for builtin_name in (name, name.removeprefix("u")):
            if builtin_name in self._builtin_modules:
                self.imported_modules.add(builtin_name)
                return self._builtin_modules[builtin_name]
        raise ImportError(f"no module named '{name}'")

    def _load_from_path(self, stem: str, name: str) -> ModuleType | None:
        filesystem, module = self._filesystem, ModuleType(name)
        is_package = filesystem.resolve(stem) in filesystem.directories
        if is_package:
            module.__path__ = [stem]
            stem += "/__init__"
        has_source = filesystem.resolve(f"{stem}.py") in filesystem.files
        if not has_source and filesystem.resolve(f"{stem}.mpy") in filesystem.files:
            halt_unsupported(f"compiled code, such as {stem}.mpy")
        if not has_source and not is_package:
            return None
        self._sys.modules[name] = module
        try:
            if has_source:
                self._execute_file(f"{stem}.py", module)
        except BaseException:
            self._sys.modules.pop(name, None)
            raise
        return module


def _create_implicit_module(module: ModuleType, warn: WarningHandler) -> ModuleType:
    """Return a proxy for `module`, which start-up leaves in `__main__` up to MicroPython 1.29."""

    def get_attribute(attribute: str) -> Any:
        if not attribute.startswith("__"):
            warn(WarningKind.IMPLICIT_IMPORT, name=module.__name__)
        return getattr(module, attribute)

    proxy = ModuleType(module.__name__)
    vars(proxy)["__getattr__"] = get_attribute
    return proxy


def _compile_source(source: str | bytes, name: str, mode: str) -> CodeType:
    return instrumentation.compile_file(bytes(conversions.as_buffer(source)), name, mode)
