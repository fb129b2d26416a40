"""MicroPython's semantics on CPython."""
