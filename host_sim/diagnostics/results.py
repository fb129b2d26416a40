"""The detected wiring of the game's three display wires and two buttons."""

from dataclasses import dataclass, field

from host_sim.board.schema import BUTTON_LABELS, PIN_KEYS, Board
from host_sim.diagnostics.pin_probe import PinScan
from host_sim.hardware.parts import Level


@dataclass
class CheckResults:
    """What `check` has detected. Each `key` is a key of [pins], such as "clk" or "randomize"."""

    board: Board
    scan: PinScan
    detected_pins: dict[str, int] = field(default_factory=dict)
    active_levels: dict[str, Level] = field(default_factory=dict)  # of the detected buttons
    skipped_keys: set[str] = field(default_factory=set)

    def get_configured_pin(self, key: str) -> int:
        pin: int = getattr(self.board.pins, key)
        return pin

    def is_playable(self) -> bool:
        """Return whether the game would work if the board file had the detected pins."""
        return len(self.detected_pins) == len(PIN_KEYS) and not self.find_latching_buttons()

    def find_latching_buttons(self) -> list[int]:
        """Return the pins of active-high buttons that would stay high after the first press."""
        return [
            pin
            for pin, level in self.get_active_level_by_pin().items()
            if level == Level.HIGH and pin in self.scan.latching_pins
        ]

    def find_pin_mismatches(self) -> dict[str, int]:
        """Return the detected pins that differ from the board file, by key."""
        return {
            key: pin
            for key, pin in self.detected_pins.items()
            if pin != self.get_configured_pin(key)
        }

    def find_level_mismatches(self) -> dict[str, Level]:
        """Return the buttons' active levels that differ from the board file, by key."""
        expected_level = self.board.pins.pressed
        return {key: level for key, level in self.active_levels.items() if level != expected_level}

    def has_mismatches(self) -> bool:
        return bool(self.find_pin_mismatches() or self.find_level_mismatches())

    def get_active_level_by_pin(self) -> dict[int, Level]:
        return {self.detected_pins[key]: level for key, level in self.active_levels.items()}

    def get_reserved_pins(self) -> set[int]:
        """Return the pins of the buttons and parts. A touch pad or knob can read as a short."""
        part_pins = {part.pin for part in self.board.parts.values()}
        return part_pins | {
            self.detected_pins.get(key, self.get_configured_pin(key)) for key in BUTTON_LABELS
        }

    def find_shorts_on_unassigned_pins(self) -> dict[int, Level]:
        """Return the shorts on pins that have no button or part, in pin order."""
        reserved_pins = self.get_reserved_pins()
        shorts = sorted(self.scan.shorts.items())
        return {pin: level for pin, level in shorts if pin not in reserved_pins}


def format_wire_name(key: str) -> str:
    """Return a name such as "display's CLK wire" for `key`, a key of [pins]."""
    if key in BUTTON_LABELS:
        return f"{BUTTON_LABELS[key]} button's wire"
    return f"display's {key.upper()} wire"
