"""Simulated users, who answer `check` and `calibrate` using only the prompts and the LEDs."""

import re

from support.circuit_faults import GND, V3V3
from support.reference_life import parse_field

BORDER_ROWS = ["########", *["#......#"] * 6, "########"]
RAIL_BY_LEVEL = {"low": GND, "high": V3V3}
SKIP = "Enter"  # a value of `input_sequences`: the user skips that button or knob

DIGIT_BY_GLYPH = {
    "####.##.##.####": 0,
    ".#.##..#..#.###": 1,
    "###..#####..###": 2,
    "###..####..####": 3,
    "#.##.####..#..#": 4,
    "####..###..####": 5,
    "####..####.####": 6,
    "###..#..#..#..#": 7,
    "####.#####.####": 8,
    "####.####..####": 9,
}


class FakeCheckUser:
    """Follows the prompts of `check` on a Pico that is wired as `actual_board` describes."""

    def __init__(self, circuit, actual_board, should_save=False):
        self.circuit, self.pico, self.should_save = circuit, circuit.pico, should_save
        self.should_check_parts = True
        self.is_skip_pending = False
        pins = actual_board.pins
        # By input name: its pin, and the levels that the user applies to that pin in order.
        self.input_sequences = {
            "Randomize": (pins.randomize, [RAIL_BY_LEVEL[pins.pressed], None]),
            "Start/Stop": (pins.start_stop, [RAIL_BY_LEVEL[pins.pressed], None]),
        }
        self.output_pins = {}
        for name, part in actual_board.parts.items():
            if part.kind == "button":
                self.input_sequences[name] = part.pin, [RAIL_BY_LEVEL[part.active_level], None]
            elif part.kind == "knob":
                self.input_sequences[name] = part.pin, [GND, V3V3, GND, 0.7]
                circuit.knobs[part.pin] = 0.7
            else:
                self.output_pins[name] = part.pin
        self.transcript, self.observed_brightness = "", None
        self._pending_inputs, self._next_input_ms = [], 0
        circuit.update_levels()

    def on_message(self, line):
        self.transcript += line + "\n"
        if match := re.match(r"(?:Press the button|Move the knob|Press) ([\w/]+)", line):
            sequence = self.input_sequences.get(match[1])
            if sequence == SKIP:
                self.is_skip_pending = True
            elif sequence:
                pin, levels = sequence
                self._pending_inputs += [(pin, level) for level in levels]

    def apply_pending_input(self):
        """Apply at most one queued level every 60 ms. Call this as the Pico's clock advances."""
        circuit = self.circuit
        if self._pending_inputs and self.pico.now_ms >= self._next_input_ms:
            pin, level = self._pending_inputs.pop(0)
            (circuit.knobs if pin in circuit.knobs else circuit.button_levels)[pin] = level
            self._next_input_ms = self.pico.now_ms + 60
        circuit.update_levels()

    def answer_question(self, question, wait_ms):
        """Return True for yes. `wait_ms(duration_ms)` must advance the Pico's clock."""
        self.on_message(question)
        if "Save" in question:
            return self.should_save
        if "Try the parts" in question:
            return self.should_check_parts
        if match := re.search(r"the output (\S+)", question):
            return self._is_pin_oscillating(self.output_pins[match[1]], wait_ms)
        frame = self.pico.display.render_frame()
        column_count, row_count = len(frame[0]) // 8, len(frame) // 8
        self.observed_brightness = self.pico.display.chain.chips[0].brightness
        return list(frame) == [row * column_count for row in BORDER_ROWS] * row_count

    def _is_pin_oscillating(self, pin, wait_ms):
        """Return whether `pin` goes on, off and on, at a frequency that suits a piezo buzzer."""
        samples = ""
        for _ in range(7):
            output = self.pico.breadboard.get_output_state(pin)
            samples += "#" if 0.4 < output.level < 0.6 and 200 < output.hz < 5000 else "."
            wait_ms(100)
        return bool(re.search(r"#\.+#", samples))

    def parse_pin_mismatches(self):
        """Return each reported mismatch as "CS 6 7": wire, actual and expected physical pin."""
        pattern = r"The (?:display's )?(\S+) .*wire is on physical pin (\d+) .* physical pin (\d+)"
        return sorted(map(" ".join, re.findall(pattern, self.transcript)))


class FakeCalibrationUser:
    """A prompt callback that answers `calibrate` from the frame that `render_frame()` returns."""

    def __init__(self, render_frame):
        self._render_frame = render_frame

    def __call__(self, question, choices):
        answer = str(self._answer_question(question, self._render_frame()))
        assert answer in choices
        return answer

    def _answer_question(self, question, frame):
        column_count, row_count = len(frame[0]) // 8, len(frame) // 8
        if "How many" in question:
            return column_count if "across" in question else row_count
        if "these numbers" in question:
            actual = [
                [_read_module_number(frame, row, column) for column in range(column_count)]
                for row in range(row_count)
            ]
            expected = [list(map(int, line.split())) for line in question.splitlines()[:-1]]
            return "yes" if actual == expected else "no"
        lit_rows, lit_columns = (set(axis) for axis in zip(*parse_field(frame), strict=True))
        row_names = {0: "top", 8 * row_count - 8: "bottom"}
        if "One row" in question:
            return row_names[min(lit_rows)] if len(lit_rows) == 8 else "other"
        if "its column" in question:
            return row_names.get(min(lit_rows), "other")
        if "One module" in question or "One column" in question:
            return {0: "left", 8 * column_count - 8: "right"}.get(min(lit_columns), "other")
        if len(lit_rows) == 1:
            return {0: "top", 7: "bottom"}[min(lit_rows) % 8]
        return {0: "left", 7: "right"}[min(lit_columns) % 8]


def _read_module_number(frame, row, column):
    """Return the number on the module at (`row`, `column`), or None if it is not upright."""
    tile = [line[8 * column : 8 * column + 8] for line in frame[8 * row : 8 * row + 8]]
    tens, units = ("".join(line[x : x + 3] for line in tile[3:]) for x in (1, 5))
    if tile[:2] != ["####....", "#......."] or units not in DIGIT_BY_GLYPH:
        return None
    return 10 * DIGIT_BY_GLYPH.get(tens, 0) + DIGIT_BY_GLYPH[units]
