"""Renders animated GIFs that look like the LEDs."""

import io
import math
from collections.abc import Sequence

from PIL import Image, ImageChops

from host_sim.common import led_colours
from host_sim.common.errors import UserError
from host_sim.life.evolution import create_first_generation, select_generations
from host_sim.life.generation import ProgressCallback
from host_sim.life.pattern import BoundingBox, merge_boxes
from host_sim.life.rules import Neighbourhood
from host_sim.scenario import Scenario

MAX_FRAMES = 2000
MAX_PIXELS = 2**27  # in all frames together, which are held in memory
_MAX_SIDE = 65535
_LIMITS_TEXT = f"{MAX_PIXELS:,} cells in all, or {_MAX_SIDE:,} on a side"
_SPRITE_LEVEL_COUNT = 8  # from the background to the centre of an LED
_MAX_DYING_SHADE_COUNT = 29  # the palette also needs an entry for transparency
_DEFAULT_FRAME_MS = 120
_HEXAGON_ROW_PITCH = math.sqrt(3) / 2  # in cells


def validate_size(frame_count: int, width: int, height: int) -> None:
    """Raise UserError if a script's `frame_count` frames of that many LEDs are too many."""
    if limit := _find_exceeded_limit(frame_count, width, height):
        raise UserError(f"The GIF would pass the limit of {limit}. Use a shorter script.")


def _find_exceeded_limit(frame_count: int, width: int, height: int) -> str | None:
    if frame_count > MAX_FRAMES:
        return f"{MAX_FRAMES:,} frames"
    if frame_count * width * height > MAX_PIXELS or max(width, height) > _MAX_SIDE:
        return f"{_LIMITS_TEXT}, with {frame_count:,} frames of {width}x{height} cells"
    return None


def render_generations(
    scenario: Scenario, numbers: range, fps: int | None, on_progress: ProgressCallback
) -> bytes:
    """Return a GIF of the generations in `numbers`, and of generation `numbers.stop`."""
    is_hexagonal = scenario.rule.neighbours == Neighbourhood.HEXAGONAL
    box = _find_viewport(scenario, numbers, is_hexagonal=is_hexagonal)

    # Intensity 0 is for dead cells and 1 for live ones. The dying states share dimmer ones.
    dying_state_count = scenario.rule.states - 2
    shade_count = min(dying_state_count, _MAX_DYING_SHADE_COUNT)
    intensities = [0, 1] + [0.45 - 0.35 * shade / shade_count for shade in range(shade_count)]
    shades = [2 + age * shade_count // dying_state_count for age in range(dying_state_count)]
    index_by_state = bytes([0, 1, *shades]).ljust(256)
    frame_ms = 10 * round(100 / fps) if fps else _DEFAULT_FRAME_MS  # the format's unit is 10 ms
    generations = select_generations(
        scenario.start_pattern, scenario.rule, scenario.bounds, numbers, on_progress
    )
    frames = [
        (generation.pattern.get_states_in_rectangle(*box).translate(index_by_state), frame_ms)
        for generation in generations
    ]
    return encode_frames(frames, box.width, box.height, intensities, is_hexagonal=is_hexagonal)


def _find_viewport(scenario: Scenario, numbers: range, *, is_hexagonal: bool) -> BoundingBox:
    """Return the box that contains every frame. If they are too many, suggest a step that fits."""
    start, rule, bounds, last = scenario.start_pattern, scenario.rule, scenario.bounds, numbers.stop
    if bounds:
        cells_box, margin = BoundingBox(0, 0, bounds.width, bounds.height), 0
    else:
        last_generation = create_first_generation(start, rule, bounds).advance(last)
        cells_box, margin = merge_boxes([start.bounding_box, last_generation.get_bounding_box()]), 1
    first_limit, is_box_complete = None, bool(bounds)
    while True:
        box = cells_box.expand(margin)
        width = _get_picture_width(box.width, box.height, is_hexagonal=is_hexagonal)
        if limit := _find_exceeded_limit(len(numbers) + 1, width, box.height):
            first_limit = first_limit or limit
            if _find_exceeded_limit(2, width, box.height):
                raise UserError(
                    f"The GIF would pass the limit of {limit}. Use a smaller -g or --size."
                )
            max_frame_count = min(MAX_FRAMES, MAX_PIXELS // (width * box.height))
            numbers, is_box_complete = (
                range(0, last, -(-last // (max_frame_count - 1))),
                bool(bounds),
            )
        elif not is_box_complete:
            generations = select_generations(start, rule, bounds, numbers)
            cells_box = merge_boxes([cells_box, *(g.get_bounding_box() for g in generations)])
            is_box_complete = True
        elif first_limit:
            raise UserError(
                f"The GIF would pass the limit of {first_limit}. Use --step {numbers.step}."
            )
        else:
            return box


def encode_frames(
    frames: Sequence[tuple[bytes, int]],
    width: int,
    height: int,
    intensities: Sequence[float],
    *,
    is_hexagonal: bool = False,
) -> bytes:
    """Return a GIF of `frames`, each of which is a byte per cell and a duration in ms.

    The byte is an index into `intensities`: up to 31 values, from 0 for dark to 1 for fully lit.
    """
    picture_width = _get_picture_width(width, height, is_hexagonal=is_hexagonal)
    pitch = _choose_led_pitch_px(len(frames), picture_width, height)
    sprite = _render_sprite(pitch, is_hexagonal=is_hexagonal)
    size = width * pitch, height * len(sprite)
    sprites = Image.frombytes("L", size, b"".join(line * width for line in sprite) * height)
    # A pixel's palette index is its cell's index times the level count, plus its sprite level.
    palette_offsets = bytes(range(0, 256, _SPRITE_LEVEL_COUNT)).ljust(256, b"\0")
    palette = _create_palette(intensities)

    images = []
    for cells, _ in frames:
        offsets = Image.frombytes("L", (width, height), cells.translate(palette_offsets))
        image = ImageChops.add(offsets.resize(size, Image.Resampling.NEAREST), sprites)
        if is_hexagonal:
            image = _shear_rows(image, sprites, height, pitch)
        image.putpalette(palette)
        images.append(image)
    # Viewers slow down frames under 20 ms, and the format stops at 655 s per frame.
    durations_ms = [min(max(duration_ms, 20), 60_000) for _, duration_ms in frames]
    output = io.BytesIO()
    # With a spare palette entry, `optimize` makes the pixels that have not changed transparent.
    images[0].save(
        output,
        "GIF",
        save_all=True,
        append_images=images[1:],
        duration=durations_ms,
        loop=0,
        optimize=True,
    )
    return output.getvalue()


def _choose_led_pitch_px(frame_count: int, width: int, height: int) -> int:
    """Return the pixels from one LED to the next: up to 32, as a screen and memory allow."""
    screen_limit = 800 // max(width, height)
    memory_limit = math.isqrt(MAX_PIXELS // (frame_count * width * height))
    return max(1, min(32, screen_limit, memory_limit))


def _get_picture_width(width: int, height: int, *, is_hexagonal: bool) -> int:
    """Return the width in cells of a picture of the grid. A hexagonal grid is sheared."""
    return width + height // 2 if is_hexagonal else width


def _shear_rows(
    image: Image.Image, sprites: Image.Image, row_count: int, pitch: int
) -> Image.Image:
    """Move each row of hexagons half a cell to the left of the one above, and interlock them."""
    row_height, row_pitch = image.height // row_count, round(pitch * _HEXAGON_ROW_PITCH)
    mask = sprites.crop((0, 0, image.width, row_height)).point(lambda level: 255 if level else 0)
    size = image.width + (row_count - 1) * pitch // 2, (row_count - 1) * row_pitch + row_height
    sheared = Image.new("L", size)
    for row in range(row_count):
        strip = image.crop((0, row * row_height, image.width, (row + 1) * row_height))
        sheared.paste(strip, ((row_count - 1 - row) * pitch // 2, row * row_pitch), mask)
    return sheared


def _render_sprite(pitch: int, *, is_hexagonal: bool) -> list[bytes]:
    """Return the levels of one anti-aliased LED. Under 4 pixels, it is a plain square."""
    if pitch < 4:
        return [bytes([_SPRITE_LEVEL_COUNT - 1]) * pitch] * pitch
    height = round(pitch / _HEXAGON_ROW_PITCH) if is_hexagonal else pitch

    def get_level(x: float, y: float) -> int:
        """Return the level of the pixel at the distances `x` and `y` from the LED's centre."""
        if is_hexagonal:
            depth = 0.46 * pitch - max(x, x / 2 + y * _HEXAGON_ROW_PITCH)
        else:
            depth = 0.42 * pitch - math.hypot(x, y)
        edge_width = max(1, pitch / 14)
        coverage = min(max(depth / edge_width + 0.5, 0), 1)
        return round(coverage * (_SPRITE_LEVEL_COUNT - 1))

    xs = [abs(x - (pitch - 1) / 2) for x in range(pitch)]
    ys = [abs(y - (height - 1) / 2) for y in range(height)]
    return [bytes(get_level(x, y) for x in xs) for y in ys]


def _create_palette(intensities: Sequence[float]) -> list[int]:
    """Return the red, green and blue of each sprite level at each of `intensities`."""
    fractions = [level / (_SPRITE_LEVEL_COUNT - 1) for level in range(_SPRITE_LEVEL_COUNT)]
    return [
        channel
        for colour in map(led_colours.get_led_colour, intensities)
        for fraction in fractions
        for channel in led_colours.interpolate_colour(
            led_colours.BACKGROUND_COLOUR, colour, fraction
        )
    ]
