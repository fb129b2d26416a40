"""Ambient mode: detects the end of a game, and fades to the next one."""

from binascii import crc32

from ledlife.buttons import BOTH, RANDOMIZE
from ledlife.cycle_detector import CycleDetector
from ledlife.modes import Gallery, Mode, Play
from ledlife.soup_search import TARGET_LIFETIME
from ledlife.typing_shim import Field

_REPEAT_LIMIT = 3  # consecutive repeated generations that end a game
_MIN_GALLERY_GENERATIONS = 30
_HISTORY_LENGTH = 8  # catches short cycles on a busy board, where the cycle detector can lag
_MAX_BLANK_TICK_MS = 1000  # limits the tick interval while no LED is lit
_FADE_STEPS, _FADE_STEP_MS = 8, 60  # for the fade-out, and again for the fade-in


class Ambient(Play):
    """Plays one game after another, each until it repeats or its frame stops changing."""

    name = "ambient"
    usual_holds = (RANDOMIZE, BOTH)  # the default hold of Start/Stop would only re-enter this mode

    def __init__(self, play: Play) -> None:
        """Continue the game in `play`, and keep its tick schedule if it was running."""
        super().__init__(play.world, play.picture.field, running=True)
        self._start_game(self.picture.field, isinstance(play, Gallery))
        self.generation, self.next_tick_ms = play.generation, play.next_tick_ms
        self._fade_steps_remaining = 0

    def _start_game(self, field: Field, from_gallery: bool) -> None:
        life = self.world.life
        self.picture.field = life.resize_planes(field)
        self._from_gallery = from_gallery
        self._generations_played = 0  # since this call, unlike self.generation
        self._repeat_count = 0
        self._rule_and_wrap = life.rule, life.wrap
        self._detector = CycleDetector(life, field)
        self._recent_checksums = [crc32(self.picture.field)]  # a whole field can take 9 KiB

    def beat_ms(self) -> int:
        if self._fade_steps_remaining:
            return _FADE_STEP_MS
        interval_ms = super().beat_ms()
        return interval_ms if any(self.picture.lit()) else min(interval_ms, _MAX_BLANK_TICK_MS)

    def beat(self) -> Mode:
        """Advance the fade or the game, or start a fade if the game has ended."""
        if self._fade_steps_remaining:
            if self._fade_steps_remaining == _FADE_STEPS:  # the fade-out has finished
                self._start_next_game()
            self._fade_steps_remaining -= 1
            return self
        life, previous_pixels = self.world.life, self.picture.lit()
        if self._rule_and_wrap != (life.rule, life.wrap):  # the detector's result is out of date
            self._start_game(self.picture.field, self._from_gallery)
        is_new_pattern = self._from_gallery and self._generations_played < _MIN_GALLERY_GENERATIONS
        if self._repeat_count < _REPEAT_LIMIT or (is_new_pattern and any(previous_pixels)):
            self.step()
            self._update_repeat_count(is_frame_unchanged=self.picture.lit() == previous_pixels)
            return self
        next_mode = self.on_game_end(self.generation) or self
        needs_fade_out = next_mode is self and any(previous_pixels)
        self._fade_steps_remaining = 2 * _FADE_STEPS if needs_fade_out else _FADE_STEPS
        return next_mode

    def on_game_end(self, generation_count: int) -> Mode:
        """Handle the end of a game that lasted `generation_count` generations, before the fade.

        Return self, or another mode. When that mode returns this one, the next game begins.
        """
        return self

    def led_level(self) -> float:
        if not self._fade_steps_remaining:
            return super().led_level()
        steps_from_off = abs(self._fade_steps_remaining - _FADE_STEPS)
        level_count = super().led_level() + 1  # level 0 is still lit, and -1 is off
        return (level_count * steps_from_off - 1) // _FADE_STEPS

    def run_idle_task(self) -> bool:
        """Advance the cycle detector until it is far enough ahead, and then the soup search."""
        detector, target = self._detector, self._generations_played + TARGET_LIFETIME
        if not detector.lifetime and detector.get_lifetime_lower_bound() < target:
            detector.advance_search()
            return True
        return super().run_idle_task()

    def _start_next_game(self) -> None:
        world, source = self.world, self.world.ambient_plays
        from_gallery = source == "gallery" or (source == "mix" and not self._from_gallery)
        field = world.load_next_pattern() if from_gallery else None
        self._start_game(field or world.soups.take(), from_gallery)
        self.generation = 0

    def _update_repeat_count(self, is_frame_unchanged: bool) -> None:
        """Count consecutive generations that repeat a state or have `is_frame_unchanged` set."""
        self._generations_played += 1
        checksum, lifetime = crc32(self.picture.field), self._detector.lifetime
        is_in_cycle = lifetime and self._generations_played >= lifetime
        is_repeat = is_in_cycle or checksum in self._recent_checksums
        # An unchanged frame need not be a repeated state, since dying cells age while unlit.
        self._repeat_count = self._repeat_count + 1 if is_repeat or is_frame_unchanged else 0
        self._recent_checksums = (self._recent_checksums + [checksum])[-_HISTORY_LENGTH:]
