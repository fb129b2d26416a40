"""The default board configuration: pins, display and game. See docs/playing.md.

`make sim` and `make flash` validate these values and use them, unless you name a board file.
On the Pico itself nothing validates them. You can add constants of your own.
"""

# The pins, as GP numbers.
clk = 2  # the display's CLK
din = 3  # its DIN
cs = 5  # its CS
randomize = 8  # the Randomize button
start_stop = 9  # the Start/Stop button
pressed = "low"  # active level: "low" if the buttons connect to GND, or "high" if to 3V3

# The display.
across = 1  # columns of modules
down = 1  # rows of modules; at most 32 modules in total
module = "fc16"  # module type: "fc16", "parola", "icstation" or "generic"
rotate = 0  # each module's clockwise rotation in degrees: 0, 90, 180 or 270
input = "top-right"  # the corner wired to the Pico, such as "top-left" or "bottom-right"
chain = "rows"  # the direction of the chain: "rows" or "columns"
snake = False  # True for a serpentine chain: every second row or column is reversed
snake_turned = True  # True if the reversed modules are rotated by 180 degrees
brightness = 2  # 0 to 15
spi_hz = 1_000_000  # the SPI clock frequency, from 100_000 to 10_000_000
sleep_after_min = 0  # minutes without a press until the display turns off, or 0 for never

# The game.
rule = "B3/S23"  # in this form, or as "B2/S34H" or "B2/S/C3"
edges = "wrap"  # boundary condition: "wrap" (toroidal) or "dead"
step_ms = 1000  # the interval between generations, from 20 to 3_600_000
density = 0.35  # the fraction of live cells in a random field, from 0.01 to 0.99
ambient = False  # True for ambient mode from power-up
ambient_plays = "random"  # the source of ambient mode's games: "random", "gallery" or "mix"
pattern: str | None = None  # at power-up: a name from patterns.py, or None for a random field
gallery: list[str] = [
    "glider",
    "loop-132",
    "loop-48",
    "lwss",
    "mwss",
    "r-pentomino",
    "acorn",
    "mold",
    "beacon",
    "toad",
    "blinker",
]  # what a hold of Randomize cycles through: names from patterns.py

parts: dict[str, int] = {}  # the GP number of each peripheral under [parts] in a board file
