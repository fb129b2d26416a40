"""Advances virtual time in step with the wall clock, and runs the queued input actions."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from host_sim.backends.base import PicoBackend
from host_sim.simulator.actions import InputAction, PartAction, iterate_action

FRAME_INTERVAL_S = 1 / 30
_MIN_SPEED, _MAX_SPEED = 1 / 16, 64
_MIN_STEPPING_SPEED = 16  # so that a step of the default game seems immediate
_TIME_SLICE_MS = 5
_MAX_QUEUED_ACTIONS = 12  # key repeat must not queue minutes of presses


class _ActionQueue:
    """Runs input actions sequentially."""

    def __init__(self) -> None:
        self.actions: deque[InputAction] = deque()
        self._durations_ms: Iterator[float] = iter(())  # of the current action
        self._busy_until_ms = 0.0

    def enqueue_actions(self, actions: tuple[InputAction, ...]) -> None:
        # A single action may be a button release, which must not be dropped.
        if len(actions) == 1 or len(self.actions) < _MAX_QUEUED_ACTIONS:
            self.actions.extend(actions)

    def run_due_actions(self, pico: PicoBackend) -> None:
        while pico.now_ms >= self._busy_until_ms:
            duration_ms = next(self._durations_ms, None)
            if duration_ms is not None:
                self._busy_until_ms = pico.now_ms + duration_ms
            elif self.actions:
                self._durations_ms = iterate_action(pico, self.actions.popleft())
            else:
                return


class PlaybackClock:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.speed = 1.0
        self.is_paused = False
        self.is_stepping = False  # running only until the picture changes
        self._clock = clock
        self._last_update_s = clock()
        self._queues: dict[tuple[int, ...], _ActionQueue] = defaultdict(_ActionQueue)  # by pins

    def enqueue_part_actions(self, *actions: PartAction) -> None:
        """Add `actions` to their part's own queue, so that parts do not block each other."""
        self._queues[actions[0].pins].enqueue_actions(actions)

    def enqueue_game_actions(self, *actions: InputAction) -> None:
        """Add `actions` to the game buttons' shared queue, so that presses never form a chord."""
        self._queues[()].enqueue_actions(actions)

    def replace_actions(self, *actions: PartAction) -> None:
        """Replace the current and queued actions of a part with `actions`."""
        queue = self._queues[actions[0].pins] = _ActionQueue()
        queue.actions.extend(actions)

    def reset_state(self) -> None:
        """Discard the queued actions and resume, after the Pico has restarted."""
        self._queues.clear()
        self.is_paused = self.is_stepping = False
        self._last_update_s = self._clock()

    def toggle_pause(self) -> None:
        self.is_paused = self.is_stepping or not self.is_paused
        self.is_stepping = False

    def step_to_next_frame(self) -> None:
        self.is_paused, self.is_stepping = False, True

    def scale_speed(self, factor: float) -> None:
        self.speed = min(max(self.speed * factor, _MIN_SPEED), _MAX_SPEED)

    def advance_to_now(self, pico: PicoBackend, *, is_frozen: bool) -> None:
        """Run `pico` for the scaled time since the last call, within two frames of wall time.

        If `is_frozen`, discard that time instead.
        """
        now_s = self._clock()
        speed = max(self.speed, _MIN_STEPPING_SPEED) if self.is_stepping else self.speed
        remaining_ms = 0 if is_frozen else (now_s - self._last_update_s) * 1000 * speed
        self._last_update_s = now_s
        while (
            remaining_ms > 0 and not self.is_paused and self._clock() - now_s < 2 * FRAME_INTERVAL_S
        ):
            for queue in self._queues.values():
                queue.run_due_actions(pico)
            previous_picture = pico.picture
            slice_ms = min(remaining_ms, 1 if self.is_stepping else _TIME_SLICE_MS)
            pico.run(slice_ms)
            remaining_ms -= slice_ms
            if self.is_stepping and pico.picture != previous_picture:
                self.toggle_pause()

    def format_status(self) -> str:
        if self.is_paused or self.is_stepping:
            return "clock paused" if self.is_paused else "waiting for a picture"
        if self.speed == 1:
            return ""
        return f"x{self.speed:g}" if self.speed > 1 else f"x1/{1 / self.speed:g}"
