"""Applies a payload to a Pico, a directory or a UF2 file."""
