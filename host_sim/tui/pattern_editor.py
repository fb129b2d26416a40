"""The interactive pattern editor, and saving pictures for a board's gallery."""

import os
from pathlib import Path

from host_sim.backends.circuit.led_matrix import LedRows
from host_sim.board.loader import is_builtin_board
from host_sim.board.schema import TABLE_CLASSES, Board
from host_sim.board.toml_parser import parse_tables
from host_sim.board.toml_writer import format_table, format_value
from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.common.shell_quoting import quote_for_shell
from host_sim.formats import plaintext
from host_sim.life.pattern import Pattern, crop_pattern


class PatternEditor:
    def __init__(self, picture: LedRows) -> None:
        self.picture = picture
        self.cursor = len(picture) // 2, len(picture[0]) // 2

    def move_cursor(self, row_offset: int, column_offset: int) -> None:
        row, column = self.cursor
        self.cursor = (
            (row + row_offset) % len(self.picture),
            (column + column_offset) % len(self.picture[0]),
        )

    def toggle_cell(self) -> None:
        row, column = self.cursor
        rows = [list(text) for text in self.picture]
        rows[row][column] = "." if rows[row][column] == "#" else "#"
        self.picture = tuple("".join(leds) for leds in rows)

    def clear_cells(self) -> None:
        self.picture = tuple(row.replace("#", ".") for row in self.picture)


def create_pattern(picture: LedRows) -> Pattern:
    return crop_pattern(0, 0, len(picture[0]), bytes(led == "#" for row in picture for led in row))


class PictureSaver:
    def __init__(self, board: Board) -> None:
        self.instructions: str | None = None  # how to flash the latest saved picture
        self._board = board
        self._has_board_file = not is_builtin_board(board.path)
        self._gallery: list[object] = [*(board.game.gallery or dict(board.gallery))]

    def save_picture(self, picture: LedRows, detected_board_toml: str | None = None) -> str:
        """Write `picture` to a new file in the working directory, and return `instructions`.

        Those include `detected_board_toml` if the user has to create a board file.
        """
        pattern = create_pattern(picture)
        if not pattern.population:
            raise UserError("No LED is lit, so there is nothing to save.")
        path = files.find_unused_path("picture", ".cells")
        cells = plaintext.format_plaintext(pattern, None, "O")
        files.write_output(path, f"!Name: {path}\n{cells}".encode(), ".cells")

        # Pattern paths in a board file are relative to that file's directory.
        directory = self._board.path.parent if self._has_board_file else Path()
        absolute_path = path.resolve()
        # Windows has no relative path between drives.
        is_same_drive = absolute_path.anchor == directory.resolve().anchor
        entry = Path(
            os.path.relpath(path, directory) if is_same_drive else absolute_path
        ).as_posix()
        self._gallery.insert(0, {"pattern": entry, "at": [pattern.top, pattern.left]})
        self.instructions = f"Saved {path}. {self._format_instructions(detected_board_toml or '')}"
        return self.instructions

    def _format_instructions(self, detected_board_toml: str) -> str:
        board, path = self._board, self._board.path
        lines = ["gallery = ["]
        for entry in map(format_value, self._gallery):
            # Keep lines short, because one that wraps on the screen cannot be pasted.
            if len(lines) == 1 or len(lines[-1] + entry) >= 70:
                lines.append(" ")
            lines[-1] += f" {entry},"
        lines.append("]")
        if not self._has_board_file:
            path = files.find_unused_path("my-board", ".toml")
            lines[:0] = detected_board_toml.splitlines() + _format_non_default_settings(board)
            paste_instruction = f"Paste this into a new file, {path}"
        elif "game" in parse_tables(files.decode_text(files.read_bytes(path)), path):
            suffix = "" if board.game.gallery is None else ", in place of its gallery"
            paste_instruction = f"Paste this under [game] in {path}{suffix}"
        else:
            lines.insert(0, "[game]")
            paste_instruction = f"Paste this at the end of {path}"
        lines += ["Then run this, and hold Randomize to see the picture:"]
        return "\n".join(
            [
                f"{paste_instruction}:",
                *lines,
                f"led-life flash --board {quote_for_shell(str(path))}",
            ]
        )


def _format_non_default_settings(board: Board) -> list[str]:
    """Return TOML lines for the non-default settings of `board`, ending in the [game] table."""
    lines = []
    for name, table_class in TABLE_CLASSES.items():
        defaults = vars(table_class()).items()
        values = dict(
            sorted({(key, board.get_config_values()[key]) for key, _ in defaults} - defaults)
        )
        lines += format_table(name, values) or (["[game]"] if name == "game" else [])
    return lines
