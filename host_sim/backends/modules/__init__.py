"""MicroPython's built-in modules, each under its own name."""
