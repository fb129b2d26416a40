from pathlib import Path

from host_sim.testing import Pico

PROGRAM = Path(__file__).with_name("scroller.py")


def test_scroller_moves_message_left():
    with Pico(board="strip", program=PROGRAM) as pico:
        pico.wait(1)
        previous_frame = pico.picture
        pico.wait(0.04)
        assert pico.picture != previous_frame
        assert [row[:-1] for row in pico.picture] == [row[1:] for row in previous_frame]


def test_scroller_pauses_on_start_press():
    with Pico(board="strip", program=PROGRAM) as pico:
        pico.wait(1)
        pico.press("start")
        paused_frame = pico.picture
        pico.wait(5)
        assert pico.picture == paused_frame
