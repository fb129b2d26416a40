"""A simulated Pico with the game or a program on it, which can be reloaded from saved files."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from host_sim.backends import factory
from host_sim.backends.base import RunState
from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.backends.circuit.part_models import Knob
from host_sim.board.loader import load_board
from host_sim.board.schema import BUTTON_LABELS, Board
from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.hardware.parts import Level, Part, PartKind, PinMode, Wiring
from host_sim.life.generation import ProgressCallback, ignore_progress
from host_sim.life.pattern import Pattern
from host_sim.payload import firmware_files
from host_sim.payload.builder import Payload, PayloadRequest, build_payload
from host_sim.simulator import error_analysis, runtime_warnings, wiring_detection
from host_sim.simulator.actions import InputAction, iterate_action
from host_sim.simulator.program import LoadedProgram, ProgramKind

_PROGRESS_INTERVAL_MS = 1000


@dataclass(frozen=True)
class OutputSnapshot:
    is_on: bool
    pulse_count: int
    last_frequency_hz: int


@dataclass(frozen=True)
class SessionSnapshot:
    """The state that a user interface shows at one instant."""

    picture: LedRows
    brightness: int
    is_led_on: bool
    run_state: RunState
    is_at_prompt: bool
    error: error_analysis.ErrorReport | None
    parts: Mapping[str, Part]  # by label
    pressed_pins: frozenset[int]
    knob_positions: Mapping[Part, float]
    outputs: Mapping[Part, OutputSnapshot]


class SimulatorSession:
    def __init__(
        self,
        request: PayloadRequest,
        seed: int | None = None,
        *,
        emulate: bool = False,
        uf2: Path | None = None,
        clock: str | None = None,
    ) -> None:
        if uf2 and request.program:
            raise UserError("A UF2 contains its own program. Give one or the other.")
        if uf2 and (options := request.list_game_options()):
            raise UserError(
                f"A UF2 contains its own {options[0]}. Give --{options[0]} to `uf2`, not here."
            )
        self._options = factory.create_options(seed, clock, is_emulated=emulate or bool(uf2))
        if uf2:
            kind, payload = ProgramKind.UF2, Payload(load_board(request.board), {}, {}, [])
        else:
            kind = ProgramKind.USER_PROGRAM if request.program else ProgramKind.GAME
            payload = build_payload(request)
        self.program = LoadedProgram(kind, request, payload, is_emulated=self._options.is_emulated)
        self.on_progress: ProgressCallback = ignore_progress  # takes the Pico's time in seconds
        self._sent_files = dict(payload.files)  # each file that has been on the Pico, as last sent
        auto_detect = request.board is None and kind is not ProgramKind.GAME
        wiring = replace(self.board.wiring, auto_detect=auto_detect)
        self.pico = factory.create_backend(uf2 or payload.files, wiring, self._options)

    @property
    def board(self) -> Board:
        return self.program.payload.board

    @property
    def wiring(self) -> Wiring:
        return self.pico.wiring

    def run_action(self, action: InputAction) -> None:
        """Run `action` on virtual time. Raise UserError if the program stops with an error."""
        for duration_ms in iterate_action(self.pico, action):
            if not self.pico.is_starting:
                self._raise_if_failed_or_display_off()
            while duration_ms > _PROGRESS_INTERVAL_MS:
                self.pico.run(_PROGRESS_INTERVAL_MS)
                duration_ms -= _PROGRESS_INTERVAL_MS
                self.on_progress(int(self.pico.now_ms / 1000))
            self.pico.run(duration_ms)
        self._raise_if_failed_or_display_off()

    def _raise_if_failed_or_display_off(self) -> None:
        self.raise_if_failed()
        pico = self.pico
        if self.program.is_game and not (pico.display.is_enabled or pico.is_starting):
            message = runtime_warnings.format_display_inactive_warning(pico)
            if self.program.kind is ProgramKind.UF2:
                message += " Was the file made by `led-life uf2`?"
            output = f" It printed:\n{pico.console.strip()}" if pico.console else ""
            raise UserError(message + output)

    def raise_if_failed(self) -> None:
        error_analysis.raise_if_failed(self.program, self.pico)

    def get_error(self) -> error_analysis.ErrorReport | None:
        """Return the error that ended the program, or else the latest one in a callback."""
        error = error_analysis.find_program_error(self.program, self.pico)
        return error or error_analysis.find_callback_error(self.program, self.pico)

    def list_warnings(self) -> list[runtime_warnings.SessionWarning]:
        return runtime_warnings.list_warnings(self.program, self.pico)

    def get_snapshot(self) -> SessionSnapshot:
        pico, parts = self.pico, self.get_parts()
        knob_positions = {
            part: pico.breadboard.get_part(Knob, part.pin).position
            for part in parts.values()
            if part.kind is PartKind.KNOB
        }
        output_pads = {
            part: pico.pads[part.pin] for part in parts.values() if part.kind is PartKind.OUTPUT
        }
        return SessionSnapshot(
            picture=pico.picture,
            brightness=pico.brightness,
            is_led_on=pico.led,
            run_state=pico.run_state,
            is_at_prompt=pico.is_at_prompt,
            error=self.get_error(),
            parts=parts,
            pressed_pins=frozenset(pico.breadboard.pressed_pins),
            knob_positions=knob_positions,
            outputs={
                part: OutputSnapshot(bool(pad.output_level), pad.pulse_count, pad.last_frequency_hz)
                for part, pad in output_pads.items()
            },
        )

    def get_parts(self) -> dict[str, Part]:
        """Return the parts by label, excluding the game's two buttons when it is running."""
        pico, is_game = self.pico, self.program.is_game
        if self.wiring.auto_detect:
            return {
                f"GP{part.pin}": part
                for part in ([] if pico.is_starting else pico.breadboard.list_parts_in_use())
                if not (is_game and wiring_detection.is_default_button(part))
            }
        buttons = {
            label: self.wiring.parts[key]
            for key, label in BUTTON_LABELS.items()
            if not is_game and pico.pads[self.wiring.parts[key].pin].mode == PinMode.INPUT
        }
        return buttons | self.board.parts

    def restart_with_pattern(self, pattern: Pattern) -> None:
        board = replace(self.board, pattern=pattern)
        self.reload(
            self.program.payload._replace(
                board=board, files=firmware_files.build_firmware_files(board)
            )
        )

    def invert_unpulled_inputs(self) -> None:
        """Invert the active level of the inputs that have no pull, and restart the program."""
        active_level = Level.LOW if self.wiring.unpulled_active_level == Level.HIGH else Level.HIGH
        self.pico.breadboard.wiring = replace(self.wiring, unpulled_active_level=active_level)
        self.reload(self.program.payload)

    def reload(self, payload: Payload) -> None:
        """Boot a new Pico with `payload`. Keep the files that the program wrote, and the knobs."""
        old_pico, board = self.pico, payload.board
        display = old_pico.display.layout if board.display == self.board.display else board.display
        if old_pico.wiring.auto_detect:
            wiring = replace(old_pico.wiring, display=replace(display, across=1))
        else:
            wiring = replace(board.wiring, display=display)

        files = _merge_files(old_pico.files, self._sent_files, payload.files)
        self._sent_files |= payload.files
        new_pico = factory.create_backend(files, wiring, self._options)
        old_pico.power_off()
        new_pico.copy_empty_directories(old_pico)
        non_centring_pins = [
            part.pin
            for part in board.parts.values()
            if part.kind == PartKind.KNOB and part.centre_position is None
        ]
        for pin, position in old_pico.breadboard.knob_positions.items():
            if wiring.auto_detect or pin in non_centring_pins:
                new_pico.breadboard.get_part(Knob, pin).position = position
        new_pico.on_frame, new_pico.on_print = old_pico.on_frame, old_pico.on_print
        self.pico, program = new_pico, self.program
        self.program = LoadedProgram(
            program.kind, program.request, payload, is_emulated=program.is_emulated
        )
        new_pico.power_up()


def _merge_files(pico_files: FileTree, sent_files: FileTree, new_files: FileTree) -> FileTree:
    """Return `pico_files` with the changes between `sent_files` and `new_files` applied.

    Unlike a sync plan, this makes no backups and reads no manifest: the simulated filesystem is
    discarded on exit, and `sent_files` has the previous contents themselves.
    """
    kept_files = {
        path: data
        for path, data in pico_files.items()
        if path in new_files or data != sent_files.get(path)
    }
    changed_files = {path: data for path, data in new_files.items() if data != sent_files.get(path)}
    return new_files | kept_files | changed_files
