"""Host interface to the code in device/, which scans pins and writes to the display."""

from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from importlib import resources
from typing import Any, NamedTuple

from host_sim.board.schema import Board, DisplaySettings
from host_sim.hardware.matrix_layout import MAX_MODULES
from host_sim.hardware.max7219_registers import (
    REG_DECODE_MODE,
    REG_DISPLAY_TEST,
    REG_INTENSITY,
    REG_SCAN_LIMIT,
    REG_SHUTDOWN,
)
from host_sim.hardware.parts import Level, PartKind
from host_sim.hardware.pinout import ADC_PINS, HEADER_PINS, DisplayBus
from host_sim.transport.raw_repl import PicoConnection

INPUT_TIMEOUT_S = 20  # for the user to press a button or turn a knob

# Values of one MAX7219's registers Digit 0 to Digit 7.
BLANK_DIGITS = bytes(8)
_BORDER_DIGITS = b"\xff\x81\x81\x81\x81\x81\x81\xff"  # the same for any module type and rotation


class ButtonPress(NamedTuple):
    pin: int
    level: Level  # LOW if the button connects `pin` to GND, HIGH if to 3V3


class PinScan(NamedTuple):
    """The loads on the pins while no button is pressed. Every pin is a GPIO number."""

    shorts: dict[int, Level]
    resistors: dict[int, Level]
    drivable_pins: set[int]  # neither shorted nor bridged
    bridges: dict[int, int]  # pin -> the pin that it is bridged to, in both directions
    latching_pins: list[int]  # these stay high against their pull-down (RP2350 erratum E9)


class PinProbe:
    """Loads the code in device/ into the Pico's RAM, and calls its functions."""

    def __init__(self, pico: PicoConnection, board: Board) -> None:
        self._pico, self._board = pico, board
        # Even a pull-up can light an LED or sound a buzzer, and a knob can read as a button.
        excluded_pins = {part.pin for part in board.parts.values() if part.kind != PartKind.BUTTON}
        self._pins = [pin for pin in HEADER_PINS if pin not in excluded_pins]
        # One clock pulse for each bit of the chain's shift registers, which may still hold a 1.
        self._pulse_count = 16 * board.display.module_count
        pico.exec("".join(map(_read_device_source, ["spi_write.py", "pin_scan.py", "adc_pwm.py"])))
        [high_pins] = self._run_code(f"send_result(init_pins({HEADER_PINS}))")
        self.initially_high_pins = set(high_pins) - excluded_pins  # before any pin was driven

    def scan_pins(self, excluded_pins: Collection[int] = ()) -> PinScan:
        """Classify the load on each pin that is not in `excluded_pins`."""
        bus = self._board.pins.bus
        pins = [pin for pin in self._pins if pin not in excluded_pins]
        [shorted_to_3v3] = self._run_code(f"send_result(drive_pins_low({pins}))")
        if bus.din in shorted_to_3v3:  # every pulse on CLK would shift in a 1
            pins = [pin for pin in pins if pin != bus.clk]
        low_pins = [pin for pin in pins if pin not in shorted_to_3v3]
        knob_pins = [pin for pin in ADC_PINS if pin not in bus]  # an unlisted knob may be on these
        scan_call = f"scan_pins({low_pins}, {knob_pins}, {self._pulse_count})"
        [(loads, bridges, latching_pins)] = self._run_code(
            f"send_result(({scan_call}, bridges, latching_gpios))"
        )
        if not excluded_pins:
            self._pulse_count = 0
        self._pins = [pin for pin in self._pins if pin not in bridges]
        self._polled_pins = [pin for pin in pins if pin not in bridges]

        shorts = {pin: Level(level) for pin, (load, level) in loads.items() if load == "short"}
        resistors = {
            pin: Level(level) for pin, (load, level) in loads.items() if load == "resistor"
        }
        drivable_pins = loads.keys() - shorts.keys() - bridges.keys()
        shorts |= dict.fromkeys(shorted_to_3v3, Level.HIGH)
        return PinScan(shorts, resistors, drivable_pins, bridges, latching_pins)

    @contextmanager
    def poll_presses(self) -> Iterator[Iterator[list[ButtonPress]]]:
        """Wait until the Pico is polling, then provide each poll's new presses.

        The iterator ends after INPUT_TIMEOUT_S.
        """
        poll_call = f"poll_level_changes({self._polled_pins}, {1000 * INPUT_TIMEOUT_S})"
        # The next command interrupts the loop, which can leave a pull-up enabled.
        with (
            self._run_code_on_exit(f"set_pins_idle({self._polled_pins})"),
            closing(
                self._pico.stream_results(f"for changes in {poll_call}: send_result(changes)")
            ) as polls,
        ):
            next(polls)
            yield ([ButtonPress(pin, Level(level)) for pin, level in changes] for changes in polls)

    @contextmanager
    def show_border(self, bus: DisplayBus) -> Iterator[None]:
        """Draw a border on every module through `bus`.

        Clear it on exit, or it would remain and make a wrong candidate look correct.
        """
        with self._run_code_on_exit(self._format_draw_code(bus, BLANK_DIGITS)):
            self._run_code(self._format_draw_code(bus, _BORDER_DIGITS))
            yield

    def sample_adc(self, pins: list[int]) -> closing[Generator[dict[int, float]]]:
        """Stream readings of `pins`, from 0 (GND) to 1 (3V3), for INPUT_TIMEOUT_S."""
        code = (
            f"for readings in sample_adc({pins}, {1000 * INPUT_TIMEOUT_S}): send_result(readings)"
        )
        return closing(self._pico.stream_results(code))

    def find_short(self, pin: int) -> Level | None:
        """Return the level that the output on `pin` is shorted to, or None."""
        code = f"send_result((drive_pins_low([{pin}]), classify_pin({pin}, [])))"
        [(shorted_to_3v3, load)] = self._run_code(code)
        return Level.HIGH if shorted_to_3v3 else Level.LOW if load == ("short", Level.LOW) else None

    def blink_output(self, pin: int) -> AbstractContextManager[None]:
        """Start blinking `pin`, and return a context manager that stops it on exit."""
        self._run_code(f"blink_timer = start_blinking({pin})")
        return self._run_code_on_exit(f"blink_timer.deinit()\nrelease_pins([{pin}])")

    def release_pins_on_exit(self) -> AbstractContextManager[None]:
        """Return a context manager that leaves no pin driven, even after an exception."""
        return self._run_code_on_exit(f"release_pins({HEADER_PINS})")

    @contextmanager
    def _run_code_on_exit(self, code: str) -> Iterator[None]:
        try:
            yield
        finally:
            if not self._pico.is_disconnected:
                self._run_code(code)

    def _format_draw_code(self, bus: DisplayBus, digits: bytes) -> str:
        """Return code that shows `digits` on every module.

        Each word is a separate transfer, so every chip latches it as later words shift it along.
        """
        display = self._board.display
        words = [*map(bytes, enumerate(digits, 1)), *_create_control_words(display)]
        return f"{_format_write_call(bus, display, words)}\nset_pins_idle({list(bus)})"

    def _run_code(self, code: str) -> list[Any]:
        return list(self._pico.stream_results(code))


def _read_device_source(filename: str) -> str:
    path = resources.files("host_sim.diagnostics") / "device" / filename
    return path.read_text(encoding="utf-8")


def create_display_program(board: Board, digits_by_chip: Sequence[bytes]) -> str:
    """Return a standalone program that shows `digits_by_chip`. Chip 0 is nearest the Pico."""
    # Pad to the longest supported chain, so that any further modules are blanked.
    padding = [BLANK_DIGITS] * (MAX_MODULES - len(digits_by_chip))
    farthest_first = padding + list(reversed(digits_by_chip))
    transfers = [
        b"".join(bytes([1 + digit, digits[digit]]) for digits in farthest_first)
        for digit in range(8)
    ]
    transfers += [word * MAX_MODULES for word in _create_control_words(board.display)]
    bus = board.pins.bus
    write_call = _format_write_call(bus, board.display, transfers)
    return f"{_read_device_source('spi_write.py')}\n{write_call}\nrelease_pins({tuple(bus)})"


def _create_control_words(display: DisplaySettings) -> list[bytes]:
    """Return the (register, value) words that end display-test mode and then shutdown mode."""
    value_by_register = {
        REG_DISPLAY_TEST: 0,
        REG_DECODE_MODE: 0,
        REG_SCAN_LIMIT: 7,
        REG_INTENSITY: display.brightness,
        REG_SHUTDOWN: 1,
    }
    return [bytes(word) for word in value_by_register.items()]


def _format_write_call(bus: DisplayBus, display: DisplaySettings, transfers: list[bytes]) -> str:
    # Trailing No-Op words shift the last real word through the whole chain.
    return f"write_spi({tuple(bus)}, {display.spi_hz}, {transfers} + [bytes(2)] * {MAX_MODULES})"
