"""A pattern editor for the two buttons. It is a small mode, and a good template for your own."""

from ledlife.buttons import BOTH, RANDOMIZE, START_STOP
from ledlife.modes import Mode, Play
from ledlife.picture import Picture
from ledlife.saved_drawing import save_drawing
from ledlife.typing_shim import Field
from ledlife.world import World


class Drawing(Mode):
    """Randomize moves the cursor, and Start/Stop toggles the cell under it."""

    name = "drawing"
    usual_holds = (BOTH,)  # holding both buttons still opens the settings menu

    def __init__(self, world: World, field: Field | None = None, cursor_index: int = 0) -> None:
        """Edit `field`, or an empty one. `cursor_index` counts cells in row-major order."""
        super().__init__(world)
        self.cells = Picture(self.picture.width, self.picture.height, field)  # without the cursor
        self.cursor_index = cursor_index
        self.before_press: Drawing | None = None  # the state that a hold restores
        self._render_cursor(blink_phase=0)

    def beat_ms(self) -> int:
        return 150

    def beat(self) -> Mode:
        return self._render_cursor(self._blink_phase + 1)

    def press(self, button: str) -> Mode:
        """Apply `button` to a copy of this mode, so that a hold can undo the press."""
        copy = Drawing(self.world, self.cells.lit(), self.cursor_index)
        copy.before_press, self.before_press = self, None  # only one press is ever undone
        if button == RANDOMIZE:
            copy.cursor_index += 1
            return copy._render_cursor(blink_phase=0)
        if button == START_STOP:
            row, col = self._get_cursor_position()
            copy.cells.set(row, col, not self.cells.get(row, col))
        return copy._render_cursor(blink_phase=1)

    def hold(self, button: str) -> Mode:
        """Save and play the drawing for Start/Stop, or move down a row for Randomize."""
        previous = self.before_press
        if not previous:  # this is still the hold that opened the editor
            return self
        if button == START_STOP:
            save_drawing(previous.cells)
            self.world.gallery_index = 0  # so that the gallery shows it next
            return Play(self.world, previous.cells.field, running=True)
        if button == RANDOMIZE:
            self.cursor_index = previous.cursor_index = previous.cursor_index + self.cells.width
        return self._render_cursor(blink_phase=0)

    def _get_cursor_position(self) -> tuple[int, int]:
        """Return the cursor's (row, col). It wraps from the bottom row to the top."""
        row, col = divmod(self.cursor_index, self.cells.width)
        return row % self.cells.height, col

    def _render_cursor(self, blink_phase: int) -> Mode:
        """Draw the cells, invert the cursor's LED if `blink_phase` % 4 is 0, and return self.

        The cell under the cursor is therefore visible for three ticks in four.
        """
        self._blink_phase = blink_phase % 4
        self.picture.field = self.cells.lit()
        if self._blink_phase == 0:
            row, col = self._get_cursor_position()
            self.picture.set(row, col, not self.cells.get(row, col))
        return self
