"""mpy-cross, UF2 files, littlefs and MicroPython images."""
