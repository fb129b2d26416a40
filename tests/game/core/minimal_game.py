"""A minimal game for the core tests, so that a change to the real modes cannot fail them."""

from support import firmware_patches, picos

GAME_PATH = "lib/ledlife/game.py"
MINIMAL_GAME_SOURCE = """
from ledlife.modes import NEVER_MS, Mode

class MinimalMode(Mode):
    name = "play"

    def __init__(self, world, field, running=False):
        super().__init__(world, field)
        self.running = running

    def beat_ms(self):
        return self.world.settings.step_ms if self.running else NEVER_MS

    def beat(self):
        self.picture.field = self.world.life.step(self.picture.field)

    def press(self, button):
        if button == "Randomize":
            return MinimalMode(self.world, self.world.soups.take())
        return MinimalMode(self.world, self.picture.field, not self.running)

    def hold(self, button):
        if button == "Randomize":
            return self.press(button)

def first_mode(world, pressed_names):
    field = world.pattern(config.pattern) if config.pattern else world.soups.take()
    return MinimalMode(world, field)
"""


def _add_minimal_game(files):
    return {
        GAME_PATH: (firmware_patches.read_firmware_source(GAME_PATH) + MINIMAL_GAME_SOURCE).encode()
    } | dict(files)


def create_minimal_game(seed=1, files=(), **tables):
    """Return a virtual Pico that holds the minimal game and `files`, and is not powered."""
    return picos.create_virtual_pico(seed, _add_minimal_game(files), **tables)


def boot_minimal_game(seed=1, files=(), **options):
    """Return a virtual Pico that is running the minimal game."""
    return picos.boot_virtual_pico(seed, files=_add_minimal_game(files), **options)
