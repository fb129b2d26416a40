"""The controller for a user program: its key bindings and status line."""

from dataclasses import asdict, replace
from typing import override

from host_sim.backends.base import SOFT_REBOOT_MESSAGE
from host_sim.backends.circuit import led_matrix
from host_sim.board.toml_writer import save_geometry
from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.common.shell_quoting import quote_for_shell
from host_sim.simulator import wiring_detection
from host_sim.tui.controller import Controller
from host_sim.tui.key_bindings import KeyBinding

_LAYOUT_TRANSFORMS = {
    "t": led_matrix.rotate_modules,
    "m": led_matrix.mirror_modules,
    "c": led_matrix.reverse_chain,
}


class ProgramController(Controller):
    @override
    def get_main_bindings(self) -> list[KeyBinding]:
        flip_label = "flip inputs" if self._can_invert_inputs() else ""
        return [
            KeyBinding(
                "t",
                self._transform_layout,
                "Rotate each module 90 degrees, if it is on its side",
                "turn",
            ),
            KeyBinding("m", self._transform_layout, "Mirror each module", "mirror"),
            KeyBinding(
                "c", self._transform_layout, "Reverse the chain of modules", "reverse chain"
            ),
            KeyBinding(
                "f",
                self._invert_inputs,
                "Flip inputs that have no pull between active high and low",
                flip_label,
            ),
            KeyBinding(
                "b", self._write_board_file, "Write the wiring as a board file", "write board file"
            ),
            KeyBinding(
                "r s space",
                self.parts_panel.activate_part_for_key,
                "Press a button on one of the game's two pins",
            ),
            *self.get_repl_bindings(),
            *self.get_common_bindings(),
        ]

    def _transform_layout(self, key_name: str) -> None:
        display = self.session.pico.display
        display.set_layout(_LAYOUT_TRANSFORMS[key_name](display.layout))
        self.warning_tracker.suppress_wiring_warning()

    def _can_invert_inputs(self) -> bool:
        return self.session.wiring.auto_detect and bool(
            wiring_detection.list_unpulled_inputs(self.session.pico)
        )

    def _invert_inputs(self, _: str) -> None:
        if self._can_invert_inputs():
            self.session.invert_unpulled_inputs()
            self.reset_state()

    def _write_board_file(self, _: str) -> None:
        session, display = self.session, self.session.pico.display
        if not session.wiring.auto_detect:
            geometry = replace(session.board.display, **asdict(display.layout))
            path = save_geometry(session.board.path, geometry)
        elif not display.bus or wiring_detection.list_off_header_pins(session.pico):
            raise UserError("The program has not yet driven a display on the header's pins.")
        else:
            path = files.find_unused_path("my-board", ".toml")
            text = (
                wiring_detection.format_detected_board(session.pico)
                or "# The default board suits this program."
            )
            files.write_output(path, f"{text}\n".encode(), ".toml")
        hint = (
            ""
            if path == session.board.path
            else f" To use it, give --board {quote_for_shell(str(path))}."
        )
        self.console.write_message(f"Wrote {path}.{hint}")

    @override
    def list_status_fields(self, lit_count: int) -> list[str]:
        session = self.session
        layout, configured_layout = vars(session.pico.display.layout), vars(session.board.display)
        fields = [
            f"{key} {layout[key]}"
            for key in ("module", "rotate", "input")
            if layout[key] != configured_layout[key]
        ]
        if len(fields) < 2:  # otherwise the line would exceed 80 columns
            fields = [f"{lit_count} lit", session.program.name, *fields]
        if session.pico.is_at_prompt:
            fields.append("reached its end")
        elif SOFT_REBOOT_MESSAGE in session.pico.console_buffer.recent_text:
            # The corresponding warning soon scrolls out of the console.
            fields.append("sys.exit() restarts it")
        return fields
