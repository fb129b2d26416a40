"""The stored patterns, by name. `flash` appends those that your board file names.

Each is (top, left, width, planes). `top` and `left` are offsets from the centre of the display. A
plane is an integer with cell (row, col) at bit `row * width + col`. Only a multi-state rule has
more than one plane: see field.py.
"""

PATTERNS: dict[str, tuple[int, int, int, tuple[int, ...]]] = {
    "glider": (-2, -2, 3, (0x1E2,)),
    "loop-132": (-3, -2, 4, (0x4E952,)),
    "loop-48": (-2, -3, 5, (0xE4F27,)),
    "lwss": (-2, -3, 5, (0x7C432,)),
    "mwss": (-3, -3, 6, (0x1F841888,)),
    "r-pentomino": (-2, -2, 3, (0x9E,)),
    "acorn": (-2, -4, 7, (0x1CC402,)),
    "mold": (-3, -3, 6, (0x8D429918,)),
    "beacon": (-2, -2, 4, (0xCC33,)),
    "toad": (-1, -2, 4, (0x7E,)),
    "blinker": (-1, -2, 3, (0x7,)),
    "tumbler": (-3, -5, 9, (0x6C224A68A82,)),
    "pentadecathlon": (-2, -5, 10, (0x84DEC84,)),
    "queen-bee": (-4, -11, 22, (0x200000A0300143C0048C00140000A0000200,)),
    "galaxy": (-5, -5, 9, (0x1BFDFE030783C180FF7FB,)),
    "copperhead": (-6, -4, 8, (0x1818003C66810081A5181866,)),
    "pulsar": (-7, -7, 13, (0x71C00042861430A138E0000E390A1850C28400071C,)),
    "gosper-gun": (
        -5,
        -18,
        36,
        (0x3000000008800001010400001434403000310403C00308800C00303000001400000001000000,),
    ),
    "block": (-1, -1, 2, (0xF,)),
    "beehive": (-2, -2, 4, (0x696,)),
    "loaf": (-2, -2, 4, (0x4A96,)),
    "boat": (-2, -2, 3, (0xAB,)),
}
