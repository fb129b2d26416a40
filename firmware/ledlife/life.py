"""The rule engine. It counts the neighbours of a whole word of cells at once: see docs/changing.md.

The counts are bit-sliced: one word, such as `odd`, has one bit of every cell's count. They are
added with the same XORs and ANDs as in a hardware adder.
"""

from ledlife.field import allocate_words, get_word_bits
from ledlife.typing_shim import Field, const, micropython, ptr32

# Viper takes only integers and pointers, so an array with these indices describes a word column.
_STRIDE = const(0)  # words in a row
_COLUMN_INDEX = const(1)  # of this word within its row
_WEST_INDEX = const(2)  # of the word to its left, wrapping at the edge
_EAST_INDEX = const(3)  # of the word to its right
_WEST_EDGE_MASK = const(4)  # the last cell of the word to the left; 0 at a dead boundary
_EAST_EDGE_MASK = const(5)  # the last cell of this word; 0 at a dead boundary
_SHIFT_MASK = const(6)  # all cells but the last, to clear the sign that viper's >> copies
_WRAP = const(7)  # 1 if the top row and the bottom row are neighbours
_NEIGHBOURHOOD = const(8)  # 0: Moore; 1: hexagonal; 2: von Neumann
_USED_COUNTS = const(9)  # bit n is 1 if n is a birth or survival count
_HALO_SIZE = const(10)  # words at the top and at the bottom that are read but not computed
# The four sets of cells that a rule can select. Add 1 for the dead cells, and 2 for the live ones.
_NO_CELLS = const(11)
_DEAD_CELLS = const(12)  # of the current row
_LIVE_CELLS = const(13)  # of the current row
_ALL_CELLS = const(14)


class Life:
    """Computes generations of a field of `width` by `height` cells.

    `wrap` is the boundary condition: True for toroidal, False for dead. `rule` is a rule string
    such as "B3/S23". Both can be assigned later, and apply from the next step().
    With `halo`, the top and bottom rows are only neighbours of the others, and never change.
    """

    def __init__(
        self, width: int, height: int, wrap: bool, rule: str = "B3/S23", halo: bool = False
    ) -> None:
        self._width, self._height, self._halo = width, height, halo
        self._build_tables(rule, wrap)

    @property
    def rule(self) -> str:
        return self._rule

    @rule.setter
    def rule(self, rule: str) -> None:
        self._build_tables(str(rule), self._wrap)

    @property
    def wrap(self) -> bool:
        return self._wrap

    @wrap.setter
    def wrap(self, wrap: bool) -> None:
        if wrap not in (True, False):
            raise TypeError(f"life.wrap must be True or False, got {wrap!r}.")
        self._build_tables(self._rule, wrap)

    @property
    def plane_count(self) -> int:
        return self._plane_count

    def __setattr__(self, name: str, value: object) -> None:
        """Handle `life.name = value`, and reject a `name` that would have no effect."""
        if name not in ("rule", "wrap") and not name.startswith("_"):
            raise AttributeError(f"Cannot set life.{name} to {value}. Set life.rule or life.wrap.")
        object.__setattr__(self, name, value)

    def _build_tables(self, rule: str, wrap: bool) -> None:
        """Store `rule` and `wrap`, and build the arrays that _step_column() reads."""
        birth, survival, state_count, neighbourhood = _parse_rule(rule)
        self._rule, self._wrap = rule, wrap
        width, word_bits = self._width, get_word_bits(self._width)
        max_age = state_count - 2  # of a dying cell
        # One plane for the live cells, and one for each bit of a dying cell's age.
        self._plane_count = 1 + sum(1 for bit in range(8) if max_age >> bit)

        # For an even neighbour count, the index of the cells that are alive after it. For an odd
        # count, the index of the cells whose outcome differs from that of the count before.
        outcomes = [(count in birth) + 2 * (count in survival) for count in range(9)]
        selectors = allocate_words(9)
        for count, outcome in enumerate(outcomes):
            selectors[count] = _NO_CELLS + (outcome ^ outcomes[count - 1] if count % 2 else outcome)

        word_widths = [min(word_bits, width - start) for start in range(0, width, word_bits)]
        stride = len(word_widths)
        self._plane_size = stride * self._height
        columns = [allocate_words(_ALL_CELLS + 1) for _ in word_widths]
        self._tables = selectors, columns, max_age
        for index, column in enumerate(columns):
            west, east = (index - 1) % stride, (index + 1) % stride
            column[_STRIDE], column[_COLUMN_INDEX], column[_WRAP] = stride, index, int(wrap)
            column[_WEST_INDEX], column[_EAST_INDEX] = west, east
            column[_HALO_SIZE] = stride if self._halo else 0
            column[_WEST_EDGE_MASK] = 1 << (word_widths[west] - 1) if wrap or west < index else 0
            column[_EAST_EDGE_MASK] = 1 << (word_widths[index] - 1) if wrap or east > index else 0
            column[_ALL_CELLS] = (1 << word_widths[index]) - 1
            column[_SHIFT_MASK] = column[_ALL_CELLS] >> 1
            column[_NEIGHBOURHOOD] = {"H": 1, "V": 2}.get(neighbourhood, 0)
            column[_USED_COUNTS] = sum(1 << n for n in range(9) if n in birth or n in survival)

    @micropython.native
    def step(self, field: Field, plane_size: int = 0) -> Field:
        """Return the generation after `field`, as a new field.

        If `field` does not have `height` rows, pass the number of words in a plane as `plane_size`.
        """
        size = plane_size or self._plane_size
        selectors, columns, max_age = self._tables
        if max_age:
            field = self.resize_planes(field, size)
            result = field[:]
        else:
            result = field[:size]
        for column in columns:
            _step_column(field, selectors, result, size, column)
        if max_age:
            _age_dying_cells(field, result, size, max_age)
        return result

    def resize_planes(self, field: Field, plane_size: int = 0) -> Field:
        """Return `field`, which may come from another rule, cut or padded to `plane_count` planes.

        `plane_size` is as for step().
        """
        size = (plane_size or self._plane_size) * self._plane_count
        if len(field) == size:
            return field
        result = field[:size]
        padding = allocate_words(plane_size or self._plane_size)
        while len(result) < size:  # plane by plane, since the heap may have no room for a copy
            result.extend(padding)
        return result


def _parse_rule(text: str) -> tuple[tuple[int, ...], tuple[int, ...], int, str]:
    """Return the birth counts, survival counts, state count and last character of the rule `text`.

    That character selects the neighbourhood: "H", "V", or any other for Moore.
    """
    rule = text.upper()
    parts = rule.rstrip("HV").split("/") + ["C2"]  # the default is two states
    if len(parts) in (3, 4) and parts[0][:1] + parts[1][:1] + parts[2][:1] == "BSC":
        birth, survival, state_count = parts[0][1:], parts[1][1:], int(parts[2][1:])
        if set(birth + survival) <= set("012345678") and 2 <= state_count <= 256:
            return tuple(map(int, birth)), tuple(map(int, survival)), state_count, rule[-1]
    raise ValueError(
        f"rule must be in the form B3/S23, B2/S34H or B2/S/C3, got {text!r}. "
        "Names such as HighLife work only on the computer."
    )


# Viper compiles to machine code, with restrictions. Annotations must be plain names, so not
# `-> None`. A tuple of constants is an object, not integers. MicroPython up to 1.28 can corrupt the
# first three arguments if they are used as an index or follow ~ or -, so never use them that way.
@micropython.viper
def _step_column(
    cells: ptr32, selectors: ptr32, result: ptr32, plane_size: int, column: ptr32
) -> object:
    """Write the next generation of one `column` of words in `cells` to `result`.

    It scans downwards. Reading a row completes the neighbour counts of the row above.
    """
    stride, column_index, cell_mask = column[_STRIDE], column[_COLUMN_INDEX], column[_ALL_CELLS]
    west_index, west_edge_mask = column[_WEST_INDEX], column[_WEST_EDGE_MASK]
    east_index, east_edge_mask = column[_EAST_INDEX], column[_EAST_EDGE_MASK]
    wrap, neighbourhood, used_counts = column[_WRAP], column[_NEIGHBOURHOOD], column[_USED_COUNTS]
    # A name that ends in 1 holds the ones bit of a sum, and one that ends in 2 its twos bit.
    alive = above1 = above2 = beside1 = beside2 = pending1 = pending2 = 0

    halo_size = column[_HALO_SIZE]
    offset = halo_size - stride  # in words, from the row above the top to the row below the bottom
    while offset + halo_size <= plane_size:
        row_start = offset
        if offset < 0:
            row_start = plane_size - stride
        elif offset == plane_size:
            row_start = 0

        # Shift the row, so that each cell lines up with its west and its east neighbour.
        if wrap or row_start == offset:
            centre = cells[row_start + column_index]
            west = centre << 1
            east = centre >> 1
            if east < 0:
                east &= column[_SHIFT_MASK]
            if cells[row_start + west_index] & west_edge_mask:
                west |= 1
            if cells[row_start + east_index] & 1:
                east |= east_edge_mask
        else:
            centre = west = east = 0

        # This row's two-bit contributions to the counts of itself, the row above and the row below.
        side1 = west ^ east
        side2 = west & east
        if not neighbourhood:
            up1 = down1 = side1 ^ centre
            up2 = down2 = (side1 & centre) | side2
        elif neighbourhood == 1:  # hexagonal: no north-east or south-west neighbour
            up1, up2 = east ^ centre, east & centre
            down1, down2 = west ^ centre, west & centre
        else:  # von Neumann: no diagonals
            up1 = down1 = centre
            up2 = down2 = 0

        if offset > halo_size:
            # Add the three contributions, with a full adder for each bit.
            half_sum = above1 ^ beside1
            odd = half_sum ^ up1
            carry = (above1 & beside1) | (half_sum & up1)
            half_sum = above2 ^ beside2
            twos = half_sum ^ up2
            fours = (above2 & beside2) | (half_sum & up2)

            # Each count is odd + 2 * (carry + twos) + 4 * fours. A pair of counts, such as 2 and 3,
            # differs only in `odd`. Each block adds the cells that have one pair, and live.
            column[_DEAD_CELLS], column[_LIVE_CELLS] = alive ^ cell_mask, alive
            word = 0
            if used_counts & 0b000000011:
                selected = column[selectors[0]] ^ (column[selectors[1]] & odd)
                word |= selected & ((carry | twos | fours) ^ cell_mask)
            if used_counts & 0b000001100:
                selected = column[selectors[2]] ^ (column[selectors[3]] & odd)
                word |= selected & (carry ^ twos) & (fours ^ cell_mask)
            if used_counts & 0b000110000:
                selected = column[selectors[4]] ^ (column[selectors[5]] & odd)
                word |= selected & (carry ^ fours) & (twos ^ fours)
            if used_counts & 0b011000000:
                selected = column[selectors[6]] ^ (column[selectors[7]] & odd)
                word |= selected & (carry ^ twos) & fours
            if used_counts & 0b100000000:
                word |= column[selectors[8]] & carry & twos & fours
            result[offset - stride + column_index] = word

        above1, above2 = pending1, pending2  # move down a row, and keep the sums still needed
        pending1, pending2 = down1, down2
        alive, beside1, beside2 = centre, side1, side2
        offset += stride
    return None


@micropython.viper
def _age_dying_cells(cells: ptr32, result: ptr32, plane_size: int, max_age: int) -> object:
    """Cancel births on dying `cells` in `result`, increment ages, and clear those at `max_age`."""
    for index in range(plane_size):
        dying = 0
        expired = -1  # the cells whose age has every 1 bit of max_age; -1 is all cells
        age_index, remaining_bits = index + plane_size, max_age
        while remaining_bits:
            dying |= cells[age_index]
            if remaining_bits & 1:
                expired &= cells[age_index]
            age_index, remaining_bits = age_index + plane_size, remaining_bits >> 1

        result[index] = result[index] & ~dying
        carry = dying | (cells[index] & ~result[index])  # the cells whose age is incremented
        age_index, remaining_bits = index + plane_size, max_age
        while remaining_bits:
            result[age_index] = (cells[age_index] ^ carry) & ~expired
            carry &= cells[age_index]
            age_index, remaining_bits = age_index + plane_size, remaining_bits >> 1
    return None
