"""MAX7219 control register addresses, named as in the datasheet. 1 to 8 are digit registers."""

REG_DECODE_MODE, REG_INTENSITY, REG_SCAN_LIMIT, REG_SHUTDOWN, REG_DISPLAY_TEST = 9, 10, 11, 12, 15
