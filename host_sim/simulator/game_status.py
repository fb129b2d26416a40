"""Reads the game's state for the TUI's status line."""

from host_sim.backends.base import PicoBackend
from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.backends.virtual_pico import VirtualPico
from host_sim.board.schema import Board
from host_sim.life.pattern import split_rows

_LED_BY_STATE = b".#".ljust(256, b".")  # dying cells are unlit


def get_game_status(pico: PicoBackend) -> tuple[int | None, str]:
    """Return the generation, or None if it is unavailable, and the name of the game's state.

    This is best-effort introspection, for display only: the user may have modified the firmware.
    """
    game = pico.get_local_variable("game") if isinstance(pico, VirtualPico) else None
    mode = getattr(game, "mode", None)
    state = str(getattr(mode, "name", "play"))
    if not getattr(game, "awake", True):
        state = "asleep"
    elif state == "play":
        state = "running" if getattr(mode, "running", pico.led) else "stopped"
    return getattr(mode, "generation", None), state


def index_gallery_names(board: Board) -> dict[LedRows, str]:
    """Map the LED rows of each pattern in the gallery of `board` to the pattern's name."""
    width, height = board.bounds.width, board.bounds.height
    names: dict[LedRows, str] = {}
    for name, pattern in board.gallery:
        leds = pattern.get_states_in_rectangle(0, 0, width, height).translate(_LED_BY_STATE)
        names.setdefault(tuple(map(bytes.decode, split_rows(leds, width))), name)
    return names
