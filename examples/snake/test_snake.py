from pathlib import Path

from host_sim.testing import Pico

EXAMPLE_DIRECTORY = Path(__file__).parent


def test_snake_turns_on_button_press():
    with Pico(EXAMPLE_DIRECTORY / "snake.toml", EXAMPLE_DIRECTORY / "snake.py") as pico:
        pico.press("up")
        pico.wait(0.8)
        assert pico.picture[2:5] == ("..#.....", "..#.....", "..#..#..")


def test_snake_beeps_on_eating_food():
    with Pico(EXAMPLE_DIRECTORY / "snake.toml", EXAMPLE_DIRECTORY / "snake.py") as pico:
        pico.wait(1)
        assert pico.output("buzzer").pulses == 0
        pico.wait(0.3)
        assert pico.output("buzzer") == (0.5, 880, 1)
