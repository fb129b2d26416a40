"""A reference implementation with no code from the product. A field is {(row, col): state}."""

from collections import Counter

MOORE = [
    (row_offset, col_offset)
    for row_offset in (-1, 0, 1)
    for col_offset in (-1, 0, 1)
    if row_offset or col_offset
]
OFFSETS = {
    "": MOORE,
    "H": [offset for offset in MOORE if offset not in ((-1, 1), (1, -1))],
    "V": [
        (row_offset, col_offset)
        for row_offset, col_offset in MOORE
        if not (row_offset and col_offset)
    ],
}


def step_field(field, size=None, wrap=True, birth=(3,), survival=(2, 3), states=2, neighbours=""):
    """Return the next field. `size` is (width, height), or None for the infinite plane."""
    counts = Counter()
    for (row, col), state in field.items():
        for row_offset, col_offset in OFFSETS[neighbours] if state == 1 else ():
            r, c = row + row_offset, col + col_offset
            counts[(r % size[1], c % size[0]) if size and wrap else (r, c)] += 1
    positions = (
        [(r, c) for r in range(size[1]) for c in range(size[0])] if size else {*field, *counts}
    )
    result = {}
    for position in positions:
        state = field.get(position, 0)
        if state == 0:
            state = int(counts[position] in birth)
        elif state > 1 or counts[position] not in survival:
            state = (state + 1) % states
        if state:
            result[position] = state
    return result


def find_first_repeat(field, max_generation=10**9, **parameters):
    """Return the first generation of the cycle and its period, by storing every field."""
    generation_by_field = {}
    for generation in range(max_generation + 1):
        key = frozenset(field.items())
        if key in generation_by_field:
            return generation_by_field[key], generation - generation_by_field[key]
        generation_by_field[key] = generation
        field = step_field(field, **parameters)
    return None, None


def parse_field(picture):
    return {(r, c): 1 for r, row in enumerate(picture) for c, led in enumerate(row) if led == "#"}


def step_picture(picture, **parameters):
    width, height = len(picture[0]), len(picture)
    field = step_field(parse_field(picture), (width, height), **parameters)
    return tuple("".join(".#"[(r, c) in field] for c in range(width)) for r in range(height))


def create_random_field_and_rule(rng, size, neighbours):
    """Return a random field, and random rule parameters for step_field()."""
    counts = range(len(OFFSETS[neighbours]) + 1)
    states = rng.choice([2, 2, 2, 3, 4, 5, 6, 9, 10, 255, 256])
    birth, survival = (tuple(n for n in counts if rng.random() < 0.4) for _ in range(2))
    choices = [0, 0, 0, 1, 1, 1, states - 1, rng.randrange(states)]
    cells = ((row, col) for row in range(size[1]) for col in range(size[0]))
    field = {cell: state for cell in cells if (state := rng.choice(choices))}
    return field, {"birth": birth, "survival": survival, "states": states, "neighbours": neighbours}
