"""A Pico on virtual time: CPython runs its boot.py and main.py against fake modules."""

import random
from collections.abc import Callable
from typing import Any, NoReturn, override

from host_sim.backends.base import SOFT_REBOOT_MESSAGE, PicoBackend
from host_sim.backends.modules import (
    asyncio,
    dht_neopixel,
    machine,
    network,
    registry,
    select,
    thread,
)
from host_sim.backends.modules.machine.pin import Gpio
from host_sim.backends.runtime import tracebacks
from host_sim.backends.runtime.filesystem import MemoryFilesystem
from host_sim.backends.runtime.interpreter import Interpreter
from host_sim.backends.runtime.processor import (
    HOST_EXCEPTIONS,
    Processor,
    ProgramKeyboardInterrupt,
    format_source_location,
)
from host_sim.backends.runtime.repl import Repl
from host_sim.backends.runtime.stdin import StdinBuffer
from host_sim.common.files import FileTree
from host_sim.hardware.parts import Wiring

_MAX_OUTPUT_LATENCY_US = 10_000  # until a frame or printed text reaches the listeners
_BUS_CHECK_US = 5000
_RESET_US = 100_000
_CHARACTER_US = 1  # USB transfers about 1 MB/s


class VirtualPico(PicoBackend):
    def __init__(
        self,
        files: FileTree,
        wiring: Wiring,
        seed: int | None = None,
        clock_s: int | None = None,
    ) -> None:
        """Create an unpowered Pico. `clock_s` is the Unix time at power-up."""
        super().__init__(wiring, seed)
        self._rng = random.Random(seed)
        self._clock_s = clock_s
        self.filesystem = MemoryFilesystem(files)
        self.processor = Processor(0)
        self.gpio = Gpio(self, self.processor)
        self._stdin_buffer = StdinBuffer(self.processor, self._write_stdout)
        self._was_reset = False
        self._is_soft_reset_pending = False
        for pad in self.pads:
            pad.edge_listeners.append(lambda pad: self.gpio.on_edge(pad))

    @override
    def _apply_power_on_reset(self) -> None:
        self._was_reset = False
        self._boot(self._create_processor(), delay_us=0)

    def _reset(self) -> None:
        """Perform the reset that the program requested. The display stays powered."""
        old_processor = self.processor
        self.power_off()
        for pad in self.pads:
            pad.reset()
        processor = self._create_processor()
        if self._is_soft_reset_pending:  # a soft reset leaves the clocks running
            processor.boot_us = old_processor.boot_us
            processor.boot_epoch_s = old_processor.boot_epoch_s
        else:
            self._was_reset = True
        self._boot(processor, _RESET_US)

    def _create_processor(self) -> Processor:
        processor = Processor(self.processor.now_us)
        processor.on_sleep = self._check_bus
        processor.on_callback_error = self._on_callback_error
        if self._clock_s is not None:
            processor.boot_epoch_s = self._clock_s
        return processor

    def _boot(self, processor: Processor, delay_us: int) -> None:
        self.processor = processor
        self.is_at_prompt = self._is_soft_reset_pending = False
        self.gpio = gpio = Gpio(self, processor)
        self._stdin_buffer = stdin_buffer = StdinBuffer(processor, self._write_stdout)
        builtin_modules = {
            **registry.create_modules(processor, self.filesystem, self._rng),
            **dht_neopixel.create_modules(gpio),
            **network.create_modules(processor, self.breadboard.warn, self._clock_s),
            "machine": machine.create_module(gpio, was_reset=self._was_reset),
            "asyncio": asyncio.create_module(processor, self._write_stdout),
            "select": select.create_module(processor, stdin_buffer),
            "_thread": thread.create_module(processor, self._write_stdout),
        }
        interpreter = Interpreter(
            processor,
            self.filesystem,
            builtin_modules,
            self._write_stdout,
            stdin_buffer,
            self.breadboard.warn,
        )
        self.imported_modules = interpreter.imported_modules
        self.missing_files = interpreter.missing_files

        def run_files() -> None:
            processor.advance_clock(delay_us)
            interpreter.run_file("boot.py")
            interpreter.run_file("main.py")

        def run_main_core() -> NoReturn:
            repl = Repl(interpreter, stdin_buffer, self._write_stdout)
            traceback = self._run_user_code(run_files)
            self._on_program_end(traceback)
            repl.is_visible = bool(traceback) and not self.failure_traceback
            while True:  # timers and interrupts keep running
                self._run_user_code(repl.run_next_command)

        processor.start(run_main_core)

    def _run_user_code(self, function: Callable[[], None]) -> str:
        """Call `function`. Print and return the traceback of any exception, or else return ""."""
        try:
            function()
            return ""
        except HOST_EXCEPTIONS:
            raise
        except SystemExit:
            self._is_soft_reset_pending = True
        except BaseException as error:
            traceback = tracebacks.format_exception(error)
            if (
                isinstance(error, ProgramKeyboardInterrupt)
                and self.is_at_prompt
                and "File" not in traceback
            ):
                traceback = "\n"  # nothing was running
            self.print(traceback)
            self.processor.suspend_within(_MAX_OUTPUT_LATENCY_US)
            return traceback
        self.print(SOFT_REBOOT_MESSAGE)
        self.processor.reset()
        return ""

    @override
    def send_bytes(self, data: bytes) -> None:
        _, ctrl_c_byte, remaining_bytes = data.rpartition(b"\x03")
        if ctrl_c_byte:  # Ctrl-C discards unread input
            self._stdin_buffer.pending_bytes.clear()
            self.processor.send_ctrl_c()
        self._stdin_buffer.pending_bytes += remaining_bytes

    @override
    def _format_source_location(self) -> str:
        return format_source_location(self.processor.iterate_frames())

    def _on_callback_error(self, error: BaseException) -> None:
        self.callback_traceback = tracebacks.format_exception(error)
        self._write_stdout(self.callback_traceback)

    @override
    def get_stack_trace(self) -> str:
        return "" if self.is_at_prompt else tracebacks.format_stack(self.processor.iterate_frames())

    @property
    @override
    def is_awaiting_input_line(self) -> bool:
        return self._stdin_buffer.is_awaiting_input_line

    @override
    def _has_irq_handler(self, pin: int) -> bool:
        irq = self.gpio.irqs[pin]
        return irq.handler is not None or irq.has_failed

    @override
    def power_off(self) -> None:
        # The program's `finally` clauses run during stop(), and must not change the files.
        self.filesystem = self.filesystem.copy()
        self.processor.stop()

    @override
    def _run_towards(self, deadline_ms: float) -> bool:
        deadline_us = deadline_ms * 1000
        self.processor.run_until(deadline_us)
        self.unsupported_feature = self.processor.unsupported_feature or None
        if self.unsupported_feature:
            self.display.poll_bus(is_asleep=True)
        elif self.processor.is_reset_pending and self.processor.is_powered:
            self._reset()
        return self.processor.now_us >= deadline_us

    def _write_stdout(self, text: str) -> None:
        self.print(text)
        self.processor.suspend_within(_MAX_OUTPUT_LATENCY_US)
        self.processor.account_cpu_time(5 + _CHARACTER_US * len(text))

    @override
    def _schedule_bus_check(self) -> None:
        self._suspend_if_frame_pending()
        self.processor.set_alarm(self, _BUS_CHECK_US, self._check_bus)

    def _check_bus(self) -> None:
        if self.display.pending_registers:
            self.display.poll_bus(is_asleep=self.processor.is_asleep)
            self._suspend_if_frame_pending()

    def _suspend_if_frame_pending(self) -> None:
        if self.display.frames:
            self.processor.suspend_within(_MAX_OUTPUT_LATENCY_US)

    @override
    def write_or_delete_file(self, path: str, data: bytes | None) -> None:
        if data is None:
            del self.filesystem.files[path]
        else:
            self.filesystem.files[path] = data
            self.filesystem.directories |= MemoryFilesystem({path: data}).directories

    @override
    def copy_empty_directories(self, old_pico: PicoBackend) -> None:
        assert isinstance(old_pico, VirtualPico)
        self.filesystem.directories |= (
            old_pico.filesystem.directories - MemoryFilesystem(old_pico.files).directories
        )

    def get_local_variable(self, name: str) -> Any:
        """Return the local `name` from the program's innermost frame that has it, or None."""
        values = (frame.f_locals.get(name) for frame in self.processor.iterate_frames())
        return next((value for value in values if value is not None), None)

    @property
    @override
    def now_ms(self) -> float:
        return self.processor.now_us / 1000

    @property
    @override
    def files(self) -> FileTree:
        return dict(self.filesystem.files)
