"""Writes each of a session's warnings to the console once, when it first appears."""

from collections.abc import Callable

from host_sim.simulator.runtime_warnings import SessionWarning, list_display_warnings
from host_sim.simulator.session import SimulatorSession


class WarningTracker:
    def __init__(self, session: SimulatorSession, write_message: Callable[[str], None]) -> None:
        self._session, self._write_message = session, write_message
        self._reported_warnings: set[SessionWarning] = set()

    def report_new_warnings(self, *, has_failed: bool) -> None:
        warnings = self._list_labelled_warnings()
        if not has_failed:
            warnings += list_display_warnings(self._session.pico)
        for warning in warnings:
            if warning not in self._reported_warnings:
                self._write_message(warning.text)
        self._reported_warnings = set(warnings)

    def suppress_wiring_warning(self) -> None:
        """Do not report the current wiring, which the user has just changed."""
        warnings = self._list_labelled_warnings()
        self._reported_warnings.update(warning for warning in warnings if warning.is_wiring)

    def _list_labelled_warnings(self) -> list[SessionWarning]:
        warnings = self._session.list_warnings()
        return [warning._replace(text=f"Note: {warning.text}") for warning in warnings]
