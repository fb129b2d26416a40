"""The interface of the virtual and the emulated Pico, and the run state that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum, auto

from host_sim.backends.circuit.breadboard import Breadboard
from host_sim.backends.circuit.frame_capture import Frame
from host_sim.backends.circuit.gpio_pad import Pad
from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.backends.console_buffer import ConsoleBuffer
from host_sim.backends.warnings import WarningKind
from host_sim.common.files import FileTree
from host_sim.hardware.parts import PinMode, Wiring

SOFT_REBOOT_MESSAGE = "MPY: soft reboot\n"
_STARTUP_TIMEOUT_MS = 3000
_INTERRUPT_TIMEOUT_MS = 90  # for a program to stop after Ctrl-C


class RunState(Enum):
    BOOTING = auto()
    RUNNING = auto()
    FINISHED = auto()  # the program reached its end
    INTERRUPTED = auto()  # Ctrl-C ended it
    HALTED = auto()  # an exception ended it, or it used a feature that is not modelled


class PicoBackend(ABC):
    def __init__(self, wiring: Wiring, seed: int | None) -> None:
        self.breadboard = Breadboard(
            wiring, seed, lambda: self.now_ms, self._schedule_bus_check, self._on_part_changed
        )
        self.pads, self.display = self.breadboard.pads, self.breadboard.display
        self.set_button = self.breadboard.set_button
        self.console_buffer = ConsoleBuffer()
        self.on_frame: Callable[[Frame], None] = lambda frame: None
        self.on_print: Callable[[str], None] = lambda text: None
        # Only the virtual Pico records these two.
        self.imported_modules: set[str] = set()  # names of built-in modules
        self.missing_files: list[str] = []  # paths that open() did not find
        self._power_up_ms = 0.0
        self._reset_run_state()

    def _reset_run_state(self) -> None:
        self.failure_traceback: str | None = None  # of the exception that ended the program
        self.unsupported_feature: str | None = None  # the feature at which the program was halted
        self.callback_traceback: str | None = None  # the latest traceback of a timer or IRQ handler
        self.is_at_prompt = False  # the program has ended, for any reason
        self.was_interrupted = False  # Ctrl-C has been sent since power-up
        self._pending_interrupt: tuple[float, str] | None = None  # its time, and source location

    def power_up(self) -> None:
        """Cycle the power. The Pico boots during the run() calls that follow."""
        self.power_off()
        self._reset_run_state()
        self.console_buffer.recent_text = ""
        self.breadboard.power_up()
        self._apply_power_on_reset()
        self._power_up_ms = self.now_ms

    def run(self, duration_ms: float) -> None:
        """Advance virtual time by `duration_ms`."""
        deadline_ms, is_done = self.now_ms + duration_ms, False
        while not is_done:
            is_done = self._run_towards(deadline_ms)
            # Listeners are called here, where the program cannot catch what they raise.
            while self.display.frames:
                self.on_frame(self.display.frames.popleft())
            if self.console_buffer.pending:
                self._flush_console()
        if self._pending_interrupt:
            self._warn_if_interrupt_was_caught(*self._pending_interrupt)

    def print(self, text: str) -> None:
        self.console_buffer.pending.append(text)

    def _flush_console(self) -> None:
        text = self.console_buffer.flush()
        if SOFT_REBOOT_MESSAGE in self.console_buffer.recent_text:
            self.breadboard.warn(WarningKind.SOFT_RESET)
        self.on_print(text)

    def interrupt(self) -> None:
        """Send Ctrl-C, as Thonny's Stop button does."""
        self.was_interrupted = True
        self._pending_interrupt = self.now_ms, self._format_source_location()
        self.send_bytes(b"\x03")

    def _warn_if_interrupt_was_caught(self, sent_ms: float, location: str) -> None:
        if self.is_at_prompt:
            self._pending_interrupt = None
        elif self.now_ms - sent_ms >= _INTERRUPT_TIMEOUT_MS:
            self._pending_interrupt = None
            self.breadboard.warn(WarningKind.INTERRUPT_CAUGHT, location=location)

    def _format_source_location(self) -> str:
        """Return ' (File "main.py", line 3)' for the running line, or "" if it is unknown."""
        return ""

    def _on_program_end(self, traceback: str) -> None:
        """Record that the program has ended. `traceback` is empty if it raised nothing."""
        self.is_at_prompt = True
        if not (self.was_interrupted and traceback.rstrip().endswith("KeyboardInterrupt:")):
            self.failure_traceback = traceback or None
        for pad in self.pads:
            pad.read_count = 0

    def is_polling(self, pin: int) -> bool:
        """Return whether the program can detect a change of `pin` only by reading it."""
        pad = self.pads[pin]
        is_input = pad.mode in (PinMode.INPUT, PinMode.ANALOG)
        if not is_input or self._has_irq_handler(pin) or self.unsupported_feature:
            return False
        # At the prompt, a timer may still read the pin.
        return pad.read_count > 0 or not self.is_at_prompt

    @property
    def run_state(self) -> RunState:
        if self.failure_traceback or self.unsupported_feature:
            return RunState.HALTED
        if self.is_at_prompt:
            return RunState.INTERRUPTED if self.was_interrupted else RunState.FINISHED
        return RunState.BOOTING if self.is_starting else RunState.RUNNING

    @property
    def is_starting(self) -> bool:
        """Whether the display may still be enabled by the start-up of the program."""
        has_timed_out = self.now_ms - self._power_up_ms >= _STARTUP_TIMEOUT_MS
        return not (
            self.display.is_enabled
            or self.failure_traceback
            or self.unsupported_feature
            or has_timed_out
        )

    @property
    def wiring(self) -> Wiring:
        return self.breadboard.wiring

    @property
    def console(self) -> str:
        return self.console_buffer.text

    @property
    def picture(self) -> LedRows:
        return self.display.picture

    @property
    def brightness(self) -> int:
        return self.display.brightness

    @property
    def led(self) -> bool:
        """Whether the on-board LED is on."""
        return self.wiring.led_pin is not None and bool(self.pads[self.wiring.led_pin].output_level)

    @property
    def is_awaiting_input_line(self) -> bool:
        """Whether the program is known to be blocked on a line of standard input."""
        return False

    def _on_part_changed(self, pad: Pad) -> None:
        pad.update()

    def copy_empty_directories(self, old_pico: PicoBackend) -> None:
        """Create the empty directories that the program made on `old_pico`."""
        return

    @abstractmethod
    def send_bytes(self, data: bytes) -> None:
        """Send `data` to the Pico's USB serial port."""

    @abstractmethod
    def get_stack_trace(self) -> str:
        """Return the traceback of the running program, or "" if it has ended. This may stop it."""

    @abstractmethod
    def _has_irq_handler(self, pin: int) -> bool: ...

    @abstractmethod
    def write_or_delete_file(self, path: str, data: bytes | None) -> None:
        """Write `data` to `path` on the Pico's filesystem, or delete the file if `data` is None."""

    @abstractmethod
    def power_off(self) -> None: ...

    @abstractmethod
    def _apply_power_on_reset(self) -> None: ...

    @abstractmethod
    def _run_towards(self, deadline_ms: float) -> bool:
        """Run until `deadline_ms` and return True, or return False early to flush output."""

    @abstractmethod
    def _schedule_bus_check(self) -> None:
        """Schedule one call of display.poll_bus(), after a short delay."""

    @property
    @abstractmethod
    def now_ms(self) -> float: ...

    @property
    @abstractmethod
    def files(self) -> FileTree:
        """The files on the Pico's filesystem."""
