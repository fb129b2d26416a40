"""Maps a chip, a digit register and a bit to the row and column of an LED."""


class Layout:
    def __init__(
        self,
        across: int,
        down: int,
        module: str,
        rotate: int,
        input: str,
        chain: str,
        snake: bool,
        snake_turned: bool,
        **other_keys: int,  # so that the host can pass a whole [display] table; see config.py
    ) -> None:
        self.width, self.height = 8 * across, 8 * down
        self.module_positions: list[tuple[int, int]] = []  # (row, col), nearest the Pico first
        self._quarter_turns: list[int] = []  # clockwise
        self._module_type = module

        run_length = across if chain == "rows" else down  # a run is a row or column of modules
        for chip in range(across * down):
            run, offset = divmod(chip, run_length)
            is_reversed = snake and run % 2 == 1
            offset = run_length - 1 - offset if is_reversed else offset
            row, col = (run, offset) if chain == "rows" else (offset, run)
            row = down - 1 - row if input.startswith("bottom") else row
            col = across - 1 - col if input.endswith("right") else col
            self.module_positions.append((row, col))
            is_upside_down = is_reversed and snake_turned
            self._quarter_turns.append(rotate // 90 + (2 if is_upside_down else 0))

    def get_led_position(self, chip: int, digit: int, bit: int) -> tuple[int, int]:
        """Return the (row, col) of the LED for `bit` of register `digit` in `chip`."""
        offsets = {"fc16": (7 - bit, digit), "parola": (bit, digit), "icstation": (bit, 7 - digit)}
        x, y = offsets.get(self._module_type, (7 - digit, 7 - bit))  # the default is "generic"
        for _ in range(self._quarter_turns[chip]):
            x, y = 7 - y, x
        row, col = self.module_positions[chip]
        return 8 * row + y, 8 * col + x
