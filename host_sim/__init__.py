"""The host tool, `led-life`. Its entry point is in cli/."""
