"""The public interface to the rule engine, for your own programs. The game does not import it."""

from ledlife.field import get_row_stride, get_word_bits, pack_planes
from ledlife.life import Life
from ledlife.typing_shim import Field


class Grid:
    """A finite cellular automaton: a size, a boundary condition and a rule. It stores no cells.

    A state is a tuple of bit planes. Each is an integer with cell (row, col) at bit
    `row * width + col`. The first holds the live cells, and any others hold the age of each dying
    cell in binary.

    `width`, `height`: the size, in cells.
    `wrap`: the boundary condition. True is toroidal, and False makes every outside cell dead.
    `birth`: the counts of live neighbours, from 0 to 8, at which a dead cell becomes alive.
    `survival`: the counts at which a live cell stays alive.
    `states`: the number of cell states, from 2 to 256. A cell that does not survive is dying for
        `states - 2` generations, and cannot be born in that time.
    `neighbours`: the neighbourhood. "" is Moore (8 cells), "H" is hexagonal (6), and "V" is
        von Neumann (4).
    """

    def __init__(
        self,
        width: int,
        height: int,
        wrap: bool = True,
        birth: tuple[int, ...] = (3,),
        survival: tuple[int, ...] = (2, 3),
        states: int = 2,
        neighbours: str = "",
    ) -> None:
        self.width, self.height = width, height
        birth_digits, survival_digits = "".join(map(str, birth)), "".join(map(str, survival))
        rule = f"B{birth_digits}/S{survival_digits}/C{states}{neighbours}"
        self._life = Life(width, height, wrap, rule)
        self._word_bits, self._stride = get_word_bits(width), get_row_stride(width)

    def planes(self, alive: int) -> tuple[int, ...]:
        """Create a state whose live cells are the bit plane `alive`, with no dying cells."""
        return (alive,) + (0,) * (self._life.plane_count - 1)

    def step(self, planes: tuple[int, ...]) -> tuple[int, ...]:
        """Return the state one generation after `planes`. Bits outside the grid are ignored."""
        width, height, plane_count = self.width, self.height, self._life.plane_count
        grid_mask = (1 << width * height) - 1
        masked_planes = tuple(plane & grid_mask for plane in planes)
        field = self._life.step(pack_planes(masked_planes, width, height, plane_count))
        return tuple(
            self._unpack_rows(field, index * height, height) for index in range(plane_count)
        )

    def _unpack_rows(self, field: Field, first_row: int, row_count: int) -> int:
        """Return `row_count` rows of `field`, starting at `first_row`, as one integer.

        It recurses on halves, since appending row by row would copy a large plane thousands of
        times.
        """
        if row_count == 1:
            words = field[first_row * self._stride : (first_row + 1) * self._stride]
            return sum(word << index * self._word_bits for index, word in enumerate(words))
        half = row_count // 2
        bottom_rows = self._unpack_rows(field, first_row + half, row_count - half)
        return self._unpack_rows(field, first_row, half) | bottom_rows << half * self.width
