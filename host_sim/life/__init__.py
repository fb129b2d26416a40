"""Rules, patterns and their evolution. It does no I/O."""
