"""The main loop: buttons -> game -> display. Nothing calls back into it, and it may be slow."""

import gc
import sys
from random import getrandbits
from time import sleep_ms

from ledlife import config
from ledlife.buttons import RANDOMIZE, ButtonDebouncer
from ledlife.display import Display
from ledlife.game import Game
from ledlife.hardware import Hardware
from ledlife.layout import Layout
from ledlife.picture import Picture
from ledlife.world import World

_IDLE_TASK_BUDGET_MS = 3  # minimum remaining time for another run_idle_task() call
_GC_DURATION_MS = 8
_GC_MIN_IDLE_MS = 200  # with this much time to spare, collect after every frame
_FRAME_GARBAGE_BYTES = 720  # for each module; nearly all is from the driver's show()
_INITIAL_GC_THRESHOLD_BYTES = 120_000  # more would let compiling or large fields fragment the heap
GC_THRESHOLD_BYTES = 150_000  # afterwards, for a rule of two states
_RESTART_DELAY_MS = 3000
_ERROR_ICON = "#......# .#....#. ..#..#.. ...##... ...##... ..#..#.. .#....#. #......#"


def run_game_loop(hardware: Hardware, layout: Layout) -> None:
    events = hardware.enable_button_interrupts()
    buttons = ButtonDebouncer(events.pressed_mask)
    game = Game(World(layout, getrandbits, hardware.read_knob), buttons.get_pressed_names())
    display = Display(hardware, layout)
    display.update_frame(game.mode.picture, game.mode.led_level(), awake=True)
    # Compile ambient.py and life.py now: after the first frame, but before they can delay a tick.
    import ledlife.ambient  # noqa: F401

    gc_interval, frames_since_gc = configure_gc(game.world), 0
    print_startup_message(buttons.get_pressed_names())

    while True:
        # Handle input.
        for elapsed_ms, pressed_mask in events.drain_events():
            game.advance_time(elapsed_ms)
            for event, button in buttons.update_state(elapsed_ms, pressed_mask):
                game.handle_event(event, button)

        # Update and render.
        game.run_due_tasks()
        display.update_frame(game.mode.picture, game.mode.led_level(), game.awake)
        is_running = game.awake and game.mode.running
        hardware.set_led(is_running or RANDOMIZE in buttons.get_pressed_names())

        # Run at least one idle task.
        timeout_ms = min(game.get_timeout_ms(), buttons.get_timeout_ms(), display.get_timeout_ms())
        while game.mode.run_idle_task():
            if events.get_remaining_ms(timeout_ms) <= _IDLE_TASK_BUDGET_MS:
                break

        # Collect garbage now, before an automatic collection can delay a frame. Then sleep.
        frames_since_gc += 1
        min_idle_ms = _GC_MIN_IDLE_MS if frames_since_gc < gc_interval else _GC_DURATION_MS
        may_collect = is_running and timeout_ms > min_idle_ms  # avoids the slower call below
        if may_collect and events.get_remaining_ms(timeout_ms) > min_idle_ms:
            gc.collect()
            frames_since_gc = 0
        events.wait_for_event(timeout_ms)  # machine.lightsleep() can disconnect USB


def configure_gc(world: World) -> int:
    """Raise the threshold if fields are small. Return the frames between explicit collections."""
    if world.life.plane_count > 1:
        return 1_000_000  # in effect, never
    gc.threshold(GC_THRESHOLD_BYTES)
    return GC_THRESHOLD_BYTES // _FRAME_GARBAGE_BYTES // len(world.layout.module_positions)


def print_startup_message(pressed_names: list[str]) -> None:
    """Warn about `pressed_names`. print() can block, so the loop prints only here."""
    for name in pressed_names:
        opposite_level = "high" if config.pressed == "low" else "low"
        print(name, "is down at power-up. If nobody is pressing it, it may be miswired,")
        print(f'or the board file may need pressed = "{opposite_level}" under [pins].')
    print("LED Life is ready.")


def run_with_error_recovery(hardware: Hardware) -> None:
    """Run the game, and restart it after an error. A watchdog would reset the Pico mid-upload."""
    gc.threshold(_INITIAL_GC_THRESHOLD_BYTES)
    modules = config.across, config.down, config.module, config.rotate
    layout = Layout(*modules, config.input, config.chain, config.snake, config.snake_turned)
    hardware.finish_startup_blink()
    try:
        while True:
            try:
                run_game_loop(hardware, layout)
            except Exception as error:  # KeyboardInterrupt is not caught, and reaches the REPL
                sys.print_exception(error)
                show_error_icon(hardware, layout)
            sleep_ms(_RESTART_DELAY_MS)
    finally:
        hardware.disable_button_interrupts()  # or the handlers would outlive Ctrl-C
        gc.threshold(-1)


def show_error_icon(hardware: Hardware, layout: Layout) -> None:
    try:
        hardware.set_led(False)
        picture = Picture(layout.width, layout.height)
        for row, col in layout.module_positions:  # a cross looks the same at any rotation
            picture.draw(_ERROR_ICON, 8 * row, 8 * col)
        Display(hardware, layout).update_frame(picture, config.brightness, awake=True)
    except Exception as error:  # the display itself may have failed
        sys.print_exception(error)
