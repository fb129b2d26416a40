"""The virtual and the emulated Pico. Neither depends on Life or on board files."""
