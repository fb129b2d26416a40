"""The terminal user interface (TUI) of `led-life sim`."""
