"""The Mode base class, and the two simplest modes."""

from ledlife.buttons import BOTH, RANDOMIZE, START_STOP
from ledlife.picture import Picture
from ledlife.typing_shim import Callable, Field
from ledlife.world import World

NEVER_MS = 1_000_000_000  # in effect, no timeout


class Mode:
    """One state of the game's state machine. It draws on its frame buffer, self.picture.

    `world` is the shared context, and `field` holds the initial pixels, or is None for blank.
    The event handlers are beat() (the tick), poll(), press(), hold() and release(). Each returns
    the next mode, or self to stay. `button` is a name from buttons.py.
    """

    name = ""  # for the simulator's status line
    running = False  # the on-board LED shows this
    usual_holds: tuple[str, ...] = ()  # buttons whose hold gets Game's default action, not hold()
    allows_default_hold = True  # whether a press that leaves this mode can become such a hold
    poll: Callable[[], "Mode"] | None = None  # if defined, it is called every poll_ms()

    def __init__(self, world: World, field: Field | None = None) -> None:
        self.world = world
        self._picture = Picture(world.layout.width, world.layout.height, field)
        self.next_tick_ms = NEVER_MS  # Game limits this to beat_ms(), and counts it down

    @property
    def picture(self) -> Picture:
        return self._picture

    @picture.setter
    def picture(self, _: object) -> None:
        raise TypeError("self.picture cannot be assigned. Call self.picture.draw(rows) instead.")

    def beat_ms(self) -> int:
        """Return the tick interval, in milliseconds."""
        return self.world.settings.step_ms

    def poll_ms(self) -> int:
        return 50

    def led_level(self) -> float:
        """Return the brightness from 0 to 15, which is rounded and limited, or -1 for off."""
        return self.world.settings.brightness

    def beat(self) -> "Mode":
        return self

    def press(self, button: str) -> "Mode":
        return self

    def hold(self, button: str) -> "Mode":
        """Handle each full second for which `button` is held."""
        return self

    def release(self, button: str) -> "Mode":
        return self

    def run_idle_task(self) -> bool:
        """Do one short step of background work. Return False if there was none."""
        return self.world.soups.advance_search()


class Play(Mode):
    """Plays Life. A press returns a new Play and leaves this one intact, so it can be undone."""

    name = "play"
    usual_holds: tuple[str, ...] = (RANDOMIZE, START_STOP, BOTH)

    def __init__(self, world: World, field: Field, running: bool = False, generation: int = 0):
        super().__init__(world, field)
        self.running, self.generation = running, generation

    def beat_ms(self) -> int:
        return self.world.settings.step_ms if self.running else NEVER_MS

    def beat(self) -> Mode:
        if self.running:
            self.step()
        return self

    def step(self) -> None:
        self.picture.field = self.world.life.step(self.picture.field)
        self.generation += 1

    def press(self, button: str) -> Mode:
        if button == RANDOMIZE:
            return Play(self.world, self.world.soups.take())
        if button == START_STOP:
            return Play(self.world, self.picture.field, not self.running, self.generation)
        return self


class Gallery(Play):
    """Shows a field that `world.load_next_pattern()` returned."""

    name = "gallery"
