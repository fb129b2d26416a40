"""Ambient mode: end-of-game detection, the fade, and the choice of the next game."""

import gc
import itertools
import random
import statistics
import sys

import pytest

from ledlife.cycle_detector import CycleDetector
from ledlife.field import pack_planes
from ledlife.life import Life
from support import mark_slow_after_first, reference_life
from support.firmware_patches import patch_initial_mode
from support.picos import START_PIN, boot_virtual_pico, run_script, skip_clock_ahead


def record_games(pico, game_count):
    """Run `pico` for `game_count` games, and return each game's frames, one per generation."""
    games = [[]]
    for _ in range(4000 * game_count):
        generation = pico.get_status()[0]
        if generation < len(games[-1]) - 1:
            if len(games) == game_count:
                return games
            games.append([])
        is_faded_out = len(games[-1]) > generation and "#" not in "".join(pico.picture)
        if not is_faded_out:
            games[-1][generation:] = [pico.picture]  # the last sample is after the fade-in
        pico.run(pico.board.game.step_ms / 3)
    return pytest.fail(f"Ambient mode finished only {len(games) - 1} of {game_count} games")


def boot_ambient(display=(), files=(), **game):
    game = {"ambient": True, "step_ms": 100} | game
    return boot_virtual_pico(files=files, display=dict(display), game=game)


@pytest.mark.slow
def test_cycle_detector_finds_exact_lifetime_and_valid_lower_bounds():
    life = Life(8, 8, wrap=True)
    rng = random.Random(1)
    for cells in [0, 0x303, *(rng.getrandbits(64) for _ in range(300))]:
        visited_states, field = set(), pack_planes((cells,), 8, 8)
        detector = CycleDetector(life, field)
        while tuple(field) not in visited_states:
            visited_states.add(tuple(field))
            field = life.step(field)
        while not detector.lifetime:
            assert detector.get_lifetime_lower_bound() <= len(visited_states)
            detector.advance_search()
        assert detector.lifetime == len(visited_states)


@pytest.mark.slow
def test_ambient_random_games_are_long_and_end_three_generations_after_first_repeat():
    games = record_games(boot_ambient(), 60)
    for pictures in games:
        start, period = reference_life.find_first_repeat(
            reference_life.parse_field(pictures[0]), size=(8, 8)
        )
        assert len(pictures) == start + period + 3
    assert statistics.median(len(set(pictures)) for pictures in games) >= 90


@pytest.mark.parametrize(
    ("pattern", "period"), mark_slow_after_first(("loop-48", 48), ("loop-132", 132), ("toad", 2))
)
def test_ambient_initial_pattern_plays_full_period(pattern, period):
    (pictures,) = record_games(boot_ambient(pattern=pattern), 1)
    assert len(pictures) == period + 3


@pytest.mark.parametrize(
    ("pattern", "period"), mark_slow_after_first(("toad", 2), ("mold", 4), ("galaxy", 8))
)
def test_ambient_without_idle_time_detects_short_cycle(pattern, period):
    without_idle_task = patch_initial_mode("Ambient", "def run_idle_task(self): return False")
    pico = boot_ambient({"across": 2, "down": 2}, without_idle_task, pattern=pattern)
    assert len(record_games(pico, 1)[0]) == period + 3


@pytest.mark.slow
def test_ambient_on_overloaded_board_still_ends_game():
    pico = boot_ambient({"across": 4, "down": 4, "spi_hz": 100_000}, pattern="glider", step_ms=20)
    while pico.frames[-1][1].count("." * 32) > 20:
        assert len(pico.frames) <= 5 * 128  # the glider's period is 128
        pico.run(20)
    assert len(pico.frames) > 128


@pytest.mark.slow
@pytest.mark.parametrize("game", [{"step_ms": 3_600_000, "rule": "B/S"}, {"rule": "B/S/C200"}])
def test_ambient_blank_frame_lasts_at_most_four_seconds(game):
    pico = boot_ambient(**{"step_ms": 1000} | game)
    for _ in range(4):
        skip_clock_ahead(pico, pico.board.game.step_ms - 1000)
        pico.run(8000)
    blank_durations_ms = [
        end_ms - start_ms
        for (start_ms, frame), (end_ms, _) in itertools.pairwise(pico.frames)
        if "#" not in "".join(frame)
    ]
    assert len(blank_durations_ms) >= 3
    assert round(max(blank_durations_ms), -1) <= 4000


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["1234/34/48", "B3/S23/C256", "B2/S/C3", "Life"])
def test_ambient_static_frame_lasts_at_most_five_ticks_and_a_fade(rule):
    pico = boot_ambient(rule=rule)
    pico.run(20_000)
    times = [ms for ms, _ in pico.frames] + [pico.now_ms]
    assert max(b - a for a, b in itertools.pairwise(times)) <= 500 + 480


@pytest.mark.slow
def test_ambient_briefly_unchanged_frame_does_not_end_game(tmp_path):
    (path := tmp_path / "a.cells").write_text("OOO.\nOO..\n.O.O")
    (pictures,) = record_games(boot_ambient(rule="B3/S234/C4", pattern=str(path)), 1)
    changes = "".join("-="[a == b] for a, b in itertools.pairwise(pictures))
    assert changes == 22 * "-" + "=-==="


@pytest.mark.slow
def test_ambient_entered_with_dead_field_starts_new_game():
    pico = boot_virtual_pico(game={"rule": "B/S", "step_ms": 60_000})
    run_script(pico, "press start; wait 100; press start; hold start 1.1; wait 4")
    assert "#" in "".join(pico.picture)


@pytest.mark.slow
def test_ambient_wrap_change_restarts_cycle_detection():
    # With dead edges the glider's game would be short. On a torus its period is 32.
    files = patch_initial_mode(
        "Ambient", "def poll(self): self.world.life.wrap = self.generation >= 2"
    )
    pico = boot_ambient(files=files, pattern="glider", edges="dead")
    assert len(record_games(pico, 1)[0]) == 2 + 32 + 3


@pytest.mark.slow
def test_ambient_entered_by_hold_keeps_game_and_tick_schedule():
    pico = boot_virtual_pico(game={"pattern": "glider", "step_ms": 300})
    run_script(pico, "hold start 1.9; wait 1.3")
    assert pico.get_status() == (10, "ambient")
    assert {round(b[0] - a[0], -1) for a, b in itertools.pairwise(pico.frames[1:])} == {300}


def summarise_games(pico, game_count):
    """Return (gallery name or None, frame count) for each of `game_count` games on `pico`."""
    names = {pattern.population: name for name, pattern in pico.board.gallery}
    games = record_games(pico, game_count)
    return [(names.get("".join(frames[0]).count("#")), len(frames)) for frames in games]


def test_ambient_gallery_plays_in_order_until_repeat_and_thirty_generations(tmp_path):
    (spark := tmp_path / "spark.rle").write_text("2o!")
    pico = boot_ambient(ambient_plays="gallery", gallery=["blinker", "glider", str(spark), "block"])
    expected_cycle = [("blinker", 31), ("glider", 35), ("spark.rle", 5), ("block", 31)]
    assert summarise_games(pico, 8) == 2 * expected_cycle


@pytest.mark.slow
def test_ambient_static_gallery_pattern_with_dying_cells_plays_thirty_generations(tmp_path):
    (path := tmp_path / "a.rle").write_text("x = 6, y = 2, rule = B3/S23/C50\n2A3.A$2A!")
    pico = boot_ambient(ambient_plays="gallery", gallery=[str(path)], rule="B3/S23/C50")
    assert len(record_games(pico, 1)[0]) == 31


@pytest.mark.slow
def test_ambient_mix_alternates_patterns_and_soups():
    pico = boot_ambient(ambient_plays="mix", gallery=["blinker", "glider"])
    names = [name for name, _ in summarise_games(pico, 5)]
    assert names == ["blinker", None, "glider", None, "blinker"]


def test_ambient_shortens_tick_only_for_blank_frame():
    pico = boot_ambient(rule="B/S", pattern="blinker", step_ms=2000, ambient_plays="gallery")
    for expected_generation in (0, 1, 2):
        run_script(pico, "wait 1.05")
        assert pico.get_status()[0] == expected_generation


def test_ambient_default_source_is_random():
    pico = boot_ambient(gallery=["blinker"], pattern="toad")
    run_script(pico, "wait 1.3")
    assert pico.get_status() == (0, "ambient")
    assert "".join(pico.picture).count("#") > 6


def test_ambient_initial_pattern_precedes_gallery():
    pico = boot_ambient(ambient_plays="gallery", gallery=["blinker"], pattern="toad")
    assert summarise_games(pico, 2) == [(None, 5), ("blinker", 31)]


@pytest.mark.parametrize("step_ms", mark_slow_after_first(1000, 20, 5000))
@pytest.mark.parametrize(
    ("brightness", "fade_levels"), [(2, [1, 0]), (0, []), (15, [13, 11, 9, 7, 5, 3, 1])]
)
def test_ambient_fade_out_and_in_takes_under_one_second(step_ms, brightness, fade_levels):
    pico = boot_ambient({"brightness": brightness}, pattern="toad", step_ms=step_ms)
    while pico.get_status()[0] < 4:
        pico.run(step_ms / 2)
    frames, toad, start_ms = [], pico.picture, pico.now_ms
    pico.on_frame = frames.append
    pico.run(step_ms + 1000)
    blank_index = next(
        index for index, frame in enumerate(frames) if "#" not in "".join(frame.picture)
    )
    fade_in = frames[blank_index + 1 :][: len(fade_levels) + 1]
    assert [frame.brightness for frame in frames[:blank_index]] == fade_levels
    assert all(frame.picture == toad for frame in frames[:blank_index])
    assert [frame.brightness for frame in fade_in] == [*reversed(fade_levels), brightness]
    assert len({frame.picture for frame in fade_in} - {toad}) == 1
    assert 400 <= frames[blank_index].time_ms - start_ms <= step_ms + 500


@pytest.mark.parametrize("into_fade_ms", [300, 490, 600])
def test_ambient_press_during_fade_stops_at_once_and_restores_brightness(into_fade_ms):
    pico = boot_ambient({"brightness": 8}, pattern="toad")
    pico.run(500 + into_fade_ms)
    assert pico.brightness < 8
    pico.set_button(START_PIN, is_pressed=True)
    pico.run(15)
    assert pico.brightness == 8
    assert pico.get_status()[1] == "stopped"
    assert "#" in "".join(pico.picture)


@pytest.mark.slow
def test_ambient_after_twelve_hours_has_no_memory_growth():
    pico = boot_ambient(step_ms=10_000)
    changes = itertools.count()
    pico.on_frame = lambda _: next(changes)
    block_counts = []
    for _ in range(12):
        for _ in range(360):  # an hour, nearly all of it skipped
            skip_clock_ahead(pico, 9980)
            pico.run(20)
        gc.collect()
        block_counts.append(sys.getallocatedblocks())
    assert next(changes) > 0.9 * 4320
    assert max(block_counts[6:]) - max(block_counts[1:6]) < 50
