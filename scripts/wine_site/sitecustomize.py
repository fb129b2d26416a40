"""Workarounds for Windows APIs that Wine 8 lacks."""

import ctypes
import sys

sys.modules["_wmi"] = None  # Wine aborts on the WMI query of `platform`, which has a fallback

# pyserial looks up CM_MapCrToWin32Err as it is imported.
_original_getitem = ctypes.CDLL.__getitem__


def _get_function_or_stub(library, name):
    try:
        return _original_getitem(library, name)
    except AttributeError:
        if name != "CM_MapCrToWin32Err":
            raise
        return lambda code, default: default.value


ctypes.CDLL.__getitem__ = _get_function_or_stub
