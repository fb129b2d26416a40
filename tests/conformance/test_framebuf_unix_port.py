"""Tests that random `framebuf` calls give the same bytes on the virtual Pico and the unix port."""

import random
import subprocess

import pytest

from host_sim.backends.virtual_pico import VirtualPico
from host_sim.hardware.parts import Wiring
from host_sim.hardware.pinout import DisplayBus
from support import mark_slow_after_first

BITS_PER_PIXEL = {"MONO_HLSB": 1, "MONO_HMSB": 1, "MONO_VLSB": 1}
BITS_PER_PIXEL |= {"GS2_HMSB": 2, "GS4_HMSB": 4, "GS8": 8, "RGB565": 16}


def create_random_call(rng, bits_per_pixel):
    def sample_ints(count, low=-6, high=24):
        return ", ".join(str(rng.randint(low, high)) for _ in range(count))

    colour, fill_arg = (
        rng.randrange(2**bits_per_pixel + 1),
        rng.choice(["", ", True", ", False"]),
    )
    vertices = f"array('h', [{sample_ints(rng.randrange(13))}])"
    is_filled, quadrants = rng.random() < 0.5, rng.randrange(16)
    source = rng.choice(["sprite", "sprite", "frame"])
    return rng.choice(
        [
            f"frame.fill({colour})",
            f"print(frame.pixel({sample_ints(2)}))",
            f"frame.pixel({sample_ints(2)}, {colour})",
            f"frame.{rng.choice('hv')}line({sample_ints(3)}, {colour})",
            f"frame.line({sample_ints(4)}, {colour})",
            f"frame.rect({sample_ints(4)}, {colour}{fill_arg})",
            f"frame.fill_rect({sample_ints(4)}, {colour})",
            f"frame.ellipse({sample_ints(2)}, {sample_ints(2, 0, 12)}, {colour}{fill_arg})",
            f"frame.ellipse(9, 6, {sample_ints(2, 0, 7)}, {colour}, {is_filled}, {quadrants})",
            f"frame.poly({sample_ints(2, -4, 4)}, {vertices}, {colour}{fill_arg})",
            f"frame.poly({sample_ints(2, -4, 4)}, {vertices}, {colour}, True)",
            f"frame.scroll({sample_ints(2, -9, 9)})",
            f"frame.blit({source}, {sample_ints(2, -6, 12)}, {sample_ints(1, -1, 1)})",
            f"frame.blit(stencil, {sample_ints(2, -6, 12)}, {sample_ints(1, -1, 1)}, palette)",
        ]
    )


@pytest.mark.parametrize("pixel_format", mark_slow_after_first(*BITS_PER_PIXEL))
def test_random_drawing_calls_match_unix_port(pixel_format, find_tool, tmp_path):
    rng, bits_per_pixel = random.Random(pixel_format), BITS_PER_PIXEL[pixel_format]
    sprite_bytes = rng.randbytes(16 * bits_per_pixel)
    lines = [
        "from array import array",
        "from framebuf import *",
        f"sprite = FrameBuffer(bytearray({sprite_bytes}), 7, 6, {pixel_format})",
        f"stencil = FrameBuffer(bytearray({rng.randbytes(16)}), 7, 6, GS2_HMSB)",
        f"palette = FrameBuffer(bytearray({rng.randbytes(8)}), 4, 1, {pixel_format})",
    ]
    for _ in range(60 if bits_per_pixel == 1 else 20):
        width, height = rng.randint(1, 20), rng.randint(1, 16)
        stride = rng.choice(["", f", {width + rng.randrange(5)}"])
        lines.append(f"data = bytearray({rng.randbytes(48 * bits_per_pixel)})")
        lines.append(f"frame = FrameBuffer(data, {width}, {height}, {pixel_format}{stride})")
        lines += [
            f"{create_random_call(rng, bits_per_pixel)}; print(data.hex())" for _ in range(30)
        ]
    (program := tmp_path / "main.py").write_text("\n".join(lines))
    reference = subprocess.run([find_tool("micropython"), program], capture_output=True, text=True)
    assert reference.stderr == ""

    pico = VirtualPico({"main.py": program.read_bytes()}, Wiring(DisplayBus(2, 3, 5)))
    pico.power_up()
    pico.run(20_000)
    assert pico.console.splitlines() == reference.stdout.splitlines()
