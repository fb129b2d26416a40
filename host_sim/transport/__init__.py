"""Serial ports, BOOTSEL drives and the raw REPL."""
