"""Stubs for the features of a real Pico that the virtual Pico does not support."""

from typing import Any, NoReturn

from host_sim.backends.runtime.processor import halt_unsupported


class UnsupportedFeature:
    """A stub that can be imported, since imports are often unused. Any use halts the program."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *_: object, **__: object) -> NoReturn:
        halt_unsupported(self._name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return UnsupportedFeature(f"{self._name}.{name}")

    __getitem__ = __setitem__ = __iter__ = __enter__ = __exit__ = __mro_entries__ = __call__
    __or__ = __ror__ = __add__ = __radd__ = __index__ = __call__


def create_unsupported_stubs(module_name: str, names: str) -> dict[str, Any]:
    return {name: UnsupportedFeature(f"{module_name}.{name}") for name in names.split()}


def ignore_call(*_: object, **__: object) -> None:
    """Do nothing. This replaces the functions that have no effect in the simulator."""
