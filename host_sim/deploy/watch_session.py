"""`flash --watch`: stays connected to a Pico, and flashes it again whenever a file is saved."""

import time
from contextlib import suppress

from serial import SerialBase

from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.common.reporter import Reporter
from host_sim.deploy import flashing, pico_target
from host_sim.deploy.serial_terminal import SerialTerminal
from host_sim.hardware.pico_models import PicoModel
from host_sim.payload.builder import Payload, PayloadRequest
from host_sim.payload.file_watcher import POLL_INTERVAL_S, FileWatcher
from host_sim.payload.manifest import MANIFEST_PATH
from host_sim.payload.program_files import format_file_list
from host_sim.payload.validation import validate_for_model
from host_sim.transport import serial_ports
from host_sim.transport.raw_repl import ConnectionLostError, PicoConnection

# Ctrl-Q, which VS Code can intercept, and mpremote's Ctrl-] and Ctrl-X.
_QUIT_KEYS = b"\x11\x1d\x18"
_READ_TIMEOUT_S = 0.01


class WatchSession:
    def __init__(
        self, request: PayloadRequest, payload: Payload, model: PicoModel | None, reporter: Reporter
    ):
        self._model, self._reporter = model, reporter
        self._selector = ""  # the --port selector of the watched Pico
        self._payload = payload  # the last valid payload
        self._uploaded_tree: FileTree = {}  # empty if the Pico's files are unknown
        self._is_upload_pending = False
        self._watcher = FileWatcher(request, payload)
        self._terminal = SerialTerminal()
        self._serial_port: SerialBase | None = None

    def run(self, pico: PicoConnection) -> None:
        """Flash `pico` and watch until a quit key is pressed, or until SIGINT with no terminal."""
        self._selector = pico.selector
        self._flash_payload(pico)
        key_hint = (
            "Ctrl-C opens its >>> prompt, and Ctrl-X" if self._terminal.is_interactive else "Ctrl-C"
        )
        self._reporter.info(f"Watching the Pico. Save a file to flash it again. {key_hint} quits.")
        try:
            while self._process_next_event():
                pass
        finally:
            self._close_port()

    def _process_next_event(self) -> bool:
        """Relay I/O until a save, disconnection or reconnection, and handle that event.

        Return False if a quit key was pressed.
        """
        was_connected, payload = self._serial_port is not None, None
        try:
            with self._terminal.enter_raw_mode():
                while was_connected == bool(self._serial_port) and not (
                    payload := self._watcher.poll_payload()
                ):
                    keys = self._terminal.read_keys()
                    if any(key in _QUIT_KEYS for key in keys):
                        return False
                    self._poll_port(keys)
            if payload:
                self._queue_upload(payload)
        except UserError as error:
            self._reporter.error(f"{error}\nThe Pico was not changed.")
        if was_connected != bool(self._serial_port):
            self._reporter.info(
                "The Pico reconnected."
                if self._serial_port
                else "The Pico disconnected. Waiting for it."
            )
        if self._is_upload_pending and self._serial_port:
            self._flash_pending_payload(self._serial_port)
        return True

    def _poll_port(self, keys: bytes) -> None:
        """Send `keys` and print output for POLL_INTERVAL_S, or try to reconnect if disconnected."""
        if not self._serial_port:
            time.sleep(POLL_INTERVAL_S)
            with suppress(UserError):  # a new port can be busy, or not yet have its permissions
                self._serial_port = serial_ports.open_port(self._selector)
            return
        deadline = time.monotonic() + POLL_INTERVAL_S
        while self._serial_port and time.monotonic() < deadline:
            self._terminal.write_output(self._write_and_read(self._serial_port, keys))
            keys = b""

    def _write_and_read(self, serial_port: SerialBase, keys: bytes) -> bytes:
        try:
            if serial_port.timeout != _READ_TIMEOUT_S:
                serial_port.timeout = _READ_TIMEOUT_S
            if keys:
                serial_port.write(keys)
            return serial_port.read(serial_port.in_waiting or 1)  # type: ignore[attr-defined]
        except serial_ports.PORT_ERRORS:
            self._close_port()
            return b""

    def _queue_upload(self, payload: Payload) -> None:
        validate_for_model(payload, self._model, self._reporter)
        if payload.program_files and payload.files.keys() != self._payload.files.keys():
            self._reporter.info(format_file_list(payload.program_files))
        self._payload, self._is_upload_pending = payload, True

    def _flash_pending_payload(self, serial_port: SerialBase) -> None:
        self._is_upload_pending = False
        try:
            self._flash_payload(PicoConnection(serial_port))
        except ConnectionLostError:
            self._reporter.info("The Pico disconnected. The upload resumes when it reconnects.")
            self._is_upload_pending = True
            self._close_port()
        except UserError as error:
            self._reporter.error(f"{error}")
            with suppress(*serial_ports.PORT_ERRORS):
                (self._serial_port or serial_port).write(b"\x02")  # Ctrl-B exits the raw REPL

    def _flash_payload(self, pico: PicoConnection) -> None:
        self._serial_port = pico.serial_port
        # If the upload fails, the Pico's files are unknown.
        previous_tree, self._uploaded_tree = self._uploaded_tree, {}
        plan = pico_target.upload_changes(self._payload, previous_tree, pico, self._reporter)
        manifest = (
            plan.final_manifest
            or dict(plan.writes).get(MANIFEST_PATH)
            or previous_tree.get(MANIFEST_PATH)
        )
        self._uploaded_tree = self._payload.files | ({MANIFEST_PATH: manifest} if manifest else {})
        payload_kind = "program" if self._payload.program_files else "game"
        flashing.validate_start_directory(payload_kind, pico, plan)
        self._reporter.info("Verified. Starting it.")
        pico.restart()

    def _close_port(self) -> None:
        if self._serial_port:
            with suppress(*serial_ports.PORT_ERRORS):
                self._serial_port.close()
        self._serial_port, self._uploaded_tree = None, {}
