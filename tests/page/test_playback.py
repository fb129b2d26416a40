"""Playback and seeking, including beyond the generation given by -g."""

import json
import random

import pytest

from host_sim.export import html_page
from support import reference_life
from support.page_object import Screenshot, load_field

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(27))
def test_page_rule_with_random_field_matches_firmware_core(open_page, cli, seed):
    """Test each neighbourhood with each boundary three times. A `seed` below 6 uses B0."""
    rng = random.Random(seed)
    neighbours, edges = ["", "H", "V"][seed % 3], ["wrap", "dead", "infinite"][seed // 3 % 3]
    size = rng.choice([1, 2, 7, 12]), rng.randint(1, 12)
    field, rule_parameters = reference_life.create_random_field_and_rule(rng, size, neighbours)
    birth = set(rule_parameters["birth"]) - {0} | ({0} if seed < 6 else {2})
    birth, survival = (
        "".join(map(str, sorted(counts))) for counts in (birth, rule_parameters["survival"])
    )
    input_record = {
        "rule": f"B{birth}/S{survival}/C{rule_parameters['states']}{neighbours}",
        "edges": edges,
        "width": None if edges == "infinite" else size[0],
        "height": None if edges == "infinite" else size[1],
        "cells": sorted([*cell, state] for cell, state in field.items()),
    }
    text = json.dumps(input_record)
    lines = cli("run", "-", "-g", 12, "--every", "--format", "json", input=text).splitlines()
    core_records = [json.loads(line) for line in lines]

    page = open_page("run", "-", "-g", 0, input=text, fragment="#generation=12")
    populations = [sum(state == 1 for *_, state in record["cells"]) for record in core_records]
    heights = [100 - float(point.split(",")[1]) for point in get_curve_points(page)]
    assert heights == pytest.approx([100 * count / max(1, *populations) for count in populations])

    nonempty_records = [record for record in core_records if record["cells"]]
    last_record = max(nonempty_records, key=lambda record: record["generation"])
    page.set_value("#slider", last_record["generation"])
    saved_pattern = json.loads(cli("run", page.save_pattern(), "-g", 0, "--format", "json"))
    assert saved_pattern == last_record | {"generation": 0}


def get_curve_points(page):
    return page.evaluate_all("#population-curve", "e.getAttribute('points')")[0].split()


def test_playback_keys_seek_and_change_speed_and_space_does_not_repeat(open_page):
    page = open_page("run", "glider", "-g", 100, "--size", "8x8")
    for key, expected in [("Left", 0), ("End", 100), ("Right", 101), ("Left Left", 99)]:
        page.press_keys(key)
        assert page.generation == expected
        assert page.evaluate_all("#slider", "e.valueAsNumber") == [expected]
    for keys, expected in [("Home Space", 10), (">", 40), (", ,", 45), ("Space", 45)]:
        page.press_keys(keys)
        page.advance_clock(1000)
        assert page.generation == pytest.approx(expected, abs=1)
    page.press_keys("Space")
    repeat_event = "new KeyboardEvent('keydown', { key: ' ', repeat: true, bubbles: true })"
    page.run_script(f"document.body.dispatchEvent({repeat_event})")
    page.run_frame()
    assert page.get_text("#toggle-playback") == "Pause"


def test_arrow_key_with_any_control_focused_steps_generation(open_page):
    page = open_page("run", "glider", "-g", 100)
    focused_ids = []
    for step_count in range(1, 18):
        page.press_keys("Tab Right")
        assert page.generation == step_count
        focused_ids.append(page.run_script("return document.activeElement.id"))
    assert {"grid", "step-forward", "speed", "slider"} <= set(focused_ids)
    assert page.evaluate_all("#speed", "e.value") == ["10"]


def test_playback_at_last_generation_pauses_and_can_resume(open_page):
    page = open_page("run", "glider", "-g", 9)
    assert page.is_disabled("#step-back")
    page.set_value("#speed", 60)
    page.click_element("#toggle-playback")
    assert page.get_text("#toggle-playback") == "Pause"
    page.advance_clock(300)
    assert page.generation == 9
    assert page.get_text("#toggle-playback") == "Play"
    assert page.hint.endswith("Play or Step runs on.")
    page.click_element("#toggle-playback")
    page.advance_clock(1000)
    assert page.generation == pytest.approx(69, abs=1)
    start_generation = page.generation
    for button in "#step-forward", "#step-forward", "#step-back":
        page.click_element(button)
    page.advance_clock(300)
    assert page.generation == start_generation + 1
    assert len(get_curve_points(page)) == start_generation + 3
    page.press_keys("Space")
    assert page.get_text("#toggle-playback") == "Pause"


def test_playback_without_last_generation_continues_and_caps_frame_duration(open_page):
    page = open_page("run", "glider")
    page.press_keys("Space")
    page.advance_clock(2100)
    assert page.generation == 4
    page.run_frame(elapsed_ms=60_000)  # as in a tab that was hidden
    assert page.generation <= 5


def test_playback_of_64x64_soup_reaches_60_generations_per_second(open_page):
    page = open_page("run", "random", "--size", "64x64", "--seed", 1)
    page.set_value("#speed", 60)
    page.press_keys("Space")
    page.advance_clock(1000)
    assert page.generation == pytest.approx(60, abs=1)


def test_plot_and_peak_button_when_clicked_seek_to_their_generations(open_page):
    page = open_page("run", "r-pentomino", "-g", 1103, window_size=(1100, 700))
    assert page.get_text("#seek-peak") == "Peak: 319 at generation 821"
    tick_labels = page.evaluate_all("#plot-axis span", "e.innerText")
    assert tick_labels == ["0", "200", "400", "600", "800", "1000"]
    x, _ = page.get_centre("#plot-axis span:nth-child(3)")
    page.press_mouse((x, page.get_centre("#plot")[1]))
    assert page.generation == pytest.approx(400, abs=4)
    assert page.get_centre("#plot-cursor")[0] == pytest.approx(x, abs=2)
    page.click_element("#seek-peak")
    assert page.generation == 821
    peak_x, _ = page.get_centre("#peak-marker")
    assert page.get_centre("#plot-cursor")[0] == pytest.approx(peak_x, abs=1)
    page.press_keys("Home p")
    assert page.generation == 821
    heights = [100 - float(point.split(",")[1]) for point in get_curve_points(page)]
    assert heights[0] == pytest.approx(5 / 3.19)
    assert heights[1103] == pytest.approx(116 / 3.19)


def test_long_seek_runs_in_batches_and_can_be_cancelled(open_page):
    page = open_page("run", "acorn", "-g", 2000, wait=False)
    page.press_keys("End", wait=False)
    assert page.get_text("#notice").startswith("Computing generation 2000: now at ")
    page.press_keys("Space", wait=False)
    assert page.generation == 0
    assert page.get_text("#notice") == ""


def test_plot_and_slider_during_seek_past_their_end_are_extended(open_page):
    args = "run", "glider", "--rule", "B1/S1"
    page = open_page(*args, window_size=(1024, 600), fragment="#generation=2000", wait=False)
    for keys, expected_label in ("Escape", "Pause"), ("Space", "Play"):
        page.press_keys(keys, wait=False)
        assert page.generation == 0
        assert page.get_text("#toggle-playback") == expected_label
        seek_generation = len(get_curve_points(page)) - 1
        assert get_curve_points(page)[-1].startswith("100,")  # the plot's right edge
        last_tick = int(page.evaluate_all("#plot-axis span", "e.innerText")[-1])
        assert 1 < seek_generation / 2 < last_tick <= seek_generation
        assert page.evaluate_all("#slider", "e.value") == ["0"]
        assert page.evaluate_all("#slider", "e.max") == [str(seek_generation)]
    page.wait_until_idle()
    assert len(get_curve_points(page)) - 1 == seek_generation  # Pause has cancelled the seek


def test_seek_to_evicted_generation_recomputes_it(open_page, cli):
    """Seek backwards in the acorn, whose first 3000 generations exceed the checkpoint cache."""
    page = open_page("run", "acorn", "-g", 3000)
    for generation in 2999, 1501:
        page.set_value("#slider", generation)
        saved_pattern = cli("run", page.save_pattern(), "-g", 0, "--format", "coords")
        assert saved_pattern == cli("run", "acorn", "-g", generation, "--format", "coords")
        page.press_keys("Escape")


def test_playback_stops_with_notice_at_cell_limit(open_page, cli):
    args = "run", "-", "--rule", "B12345678/S012345678"
    page = open_page(*args, input="300o$" * 314, fragment="#generation=50")
    # The block grows by one cell on each side per generation; 310 x 324 is the first over 100,000.
    assert page.generation == 5
    assert page.get_text("#population") == str(310 * 324)
    assert page.get_text("#notice") == "It stops here: the page steps at most 100,000 cells."
    page.press_keys("Space Right")
    page.advance_clock(40)
    assert page.generation == 5
    assert page.get_text("#toggle-playback") == "Play"
    page.click_element("#clear")
    page.press_keys("Right")
    assert page.generation == 1
    assert page.get_text("#notice") == ""


def test_step_button_at_generation_limit_ignores_space(open_page, monkeypatch):
    monkeypatch.setattr(html_page, "MAX_GENERATIONS", 4)
    page = open_page("run", "glider")
    page.evaluate_all("#step-forward", "e.focus()")
    for expected in 1, 2, 3, 4, 4, 4:
        page.press_keys("Space")
        assert page.generation == expected
        assert page.get_text("#toggle-playback") == "Play"
    assert page.is_disabled("#step-forward")
    assert page.get_text("#notice") == "It stops here: the page goes to generation 4."
    assert Screenshot(page).find_cells() == load_field("glider", 1, 1)
