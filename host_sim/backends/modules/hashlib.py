"""The `hashlib` module, which on a Pico accepts str as well as bytes."""

import hashlib
from typing import Any

from host_sim.backends.runtime.conversions import as_buffer


class _Hash:
    """A hash that has no hexdigest(), and is unusable after digest()."""

    _algorithm: str

    def __init__(self, data: Any = b"", /) -> None:
        self._hash = hashlib.new(self._algorithm, as_buffer(data))
        self._is_final = False

    def update(self, data: Any, /) -> None:
        self._require_not_final()
        self._hash.update(as_buffer(data))

    def digest(self) -> bytes:
        self._require_not_final()
        self._is_final = True
        return self._hash.digest()

    def _require_not_final(self) -> None:
        if self._is_final:
            raise ValueError("hash is final")


class sha1(_Hash):  # noqa: N801
    _algorithm = "sha1"


class sha256(_Hash):  # noqa: N801
    _algorithm = "sha256"


HASHLIB_ATTRIBUTES = {"sha1": sha1, "sha256": sha256}
