"""The state that all modes share."""

from ledlife import config
from ledlife.field import pack_planes
from ledlife.layout import Layout
from ledlife.patterns import PATTERNS
from ledlife.settings import Settings
from ledlife.soup_generator import SoupGenerator
from ledlife.soup_search import SoupSearch
from ledlife.typing_shim import Callable, Field

TYPE_CHECKING = False  # mypy treats this as True
if TYPE_CHECKING:
    from ledlife.life import Life


class World:
    """The game context: `settings`, `life` (the rule engine), `soups` and the stored patterns.

    `layout` gives the display's size in pixels. `get_random_bits(n)` returns n random bits.
    `read_knob(name)` reads an analog input, from 0 to 1.
    """

    def __init__(
        self,
        layout: Layout,
        get_random_bits: Callable[[int], int],
        read_knob: Callable[[str], float],
    ) -> None:
        self.layout, self.read_knob = layout, read_knob
        self.settings = Settings(config.brightness, config.step_ms, config.ambient)
        generator = SoupGenerator(layout.width, layout.height, get_random_bits)
        self.soups = SoupSearch(generator, config.density, lambda: self.life)
        self._life: Life | None = None
        self.ambient_plays = config.ambient_plays if config.gallery else "random"
        self.gallery_index = 0  # of the next entry: the saved drawing, and then config.gallery

    def load_next_pattern(self) -> Field | None:
        """Return the gallery's next field, or None if it has neither a drawing nor a pattern."""
        from ledlife.saved_drawing import load_drawing

        index = self.gallery_index % (len(config.gallery) + 1)
        field = None if index else load_drawing(self.layout.width, self.layout.height)
        if not field and config.gallery:
            index = max(index, 1)
            field = self.pattern(config.gallery[index - 1])
        self.gallery_index = index + 1
        return field

    def pattern(self, name: str) -> Field:
        """Load the pattern `name` into a new field at its stored offset, clipped to the display."""
        top, left, width, planes = PATTERNS[name]
        layout, shifted_planes = self.layout, []
        top, left = top + layout.height // 2, left + layout.width // 2
        pattern_mask, display_mask = (1 << width) - 1, (1 << layout.width) - 1  # one row each
        for plane in planes:
            cells = 0
            for row in range(max(top, 0), layout.height):
                row_bits = (plane >> (row - top) * width) & pattern_mask
                row_bits = row_bits << left if left >= 0 else row_bits >> -left
                cells |= (row_bits & display_mask) << (row * layout.width)
            shifted_planes.append(cells)
        return pack_planes(tuple(shifted_planes), layout.width, layout.height, len(planes))

    @property
    def life(self) -> "Life":
        """The rule engine, created lazily: compiling life.py would delay the first frame."""
        if not self._life:
            from ledlife.life import Life

            wrap = config.edges == "wrap"
            self._life = Life(self.layout.width, self.layout.height, wrap, config.rule)
        return self._life
