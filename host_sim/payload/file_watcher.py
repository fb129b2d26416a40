"""Polls a payload's input files and rebuilds it on change, for `sim` and `flash --watch`."""

import os
from pathlib import Path

from host_sim.common.errors import UserError
from host_sim.payload.builder import Payload, PayloadRequest, build_payload, list_input_paths

POLL_INTERVAL_S = 0.05

type _FileSignature = tuple[int, int, int] | None  # mtime in ns, size and inode; None if missing


class FileWatcher:
    def __init__(self, request: PayloadRequest, payload: Payload) -> None:
        self._request = request
        self._handled_signatures: dict[Path, _FileSignature] = {}  # as of the last build
        self._update_watched_paths(payload)
        self._polled_signatures = self._handled_signatures  # as of the last poll
        self._has_build_failed = False

    def poll_payload(self) -> Payload | None:
        """Return a new payload if a file has been saved. Raise UserError if it cannot be built."""
        changed_paths = self._poll_changed_paths()
        if not changed_paths:
            return None
        # An editor's temporary files change only the directory, and must not cause a restart.
        is_skippable = all(path.is_dir() for path in changed_paths) and not self._has_build_failed
        self._has_build_failed, previous_files = True, self._files
        try:
            payload = build_payload(self._request)
        except OSError as error:
            raise UserError(error) from None
        self._has_build_failed = False
        self._update_watched_paths(payload)
        return None if is_skippable and payload.files == previous_files else payload

    def _poll_changed_paths(self) -> list[Path]:
        """Return the changed files and directories, once two consecutive polls agree.

        The debounce is needed because an editor may save in several steps.
        """
        signatures = {path: _get_file_signature(path) for path in self._handled_signatures}
        is_stable = signatures == self._polled_signatures
        self._polled_signatures = signatures
        if not is_stable:
            return []
        previous_signatures, self._handled_signatures = self._handled_signatures, signatures
        return [path for path in signatures if signatures[path] != previous_signatures[path]]

    def _update_watched_paths(self, payload: Payload) -> None:
        """Watch the inputs of `payload`.

        A path that is already watched keeps its signature, so a save since the last poll counts.
        """
        self._files = payload.files
        self._handled_signatures = {
            path: self._handled_signatures.get(path, _get_file_signature(path))
            for path in _list_watched_paths(self._request, payload)
        }


def _list_watched_paths(request: PayloadRequest, payload: Payload) -> set[Path]:
    if not payload.sources:  # a UF2 image contains its own files
        return set()
    # A directory's mtime changes when a file is created in it, such as a module that was missing.
    directories = {source.parent for source in payload.sources.values()}
    lib_directories = {directory / "lib" for directory in directories}
    return list_input_paths(request, payload) | directories | lib_directories


def _get_file_signature(path: Path) -> _FileSignature:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
