"""Downloads the pinned MicroPython images, and caches them."""

import hashlib
import http.client
import ssl
import urllib.request
from pathlib import Path

import truststore

from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.common.reporter import CollectingReporter, Reporter
from host_sim.hardware.pico_models import PICO, PICO_MODELS, PicoModel
from host_sim.toolchain import uf2

DOWNLOAD_URL = "https://micropython.org/resources/firmware/"


def get_cache_path(model: PicoModel = PICO) -> Path:
    return Path.home() / ".cache" / "led-life" / model.image_name


def fetch_pinned_image(model: PicoModel = PICO, reporter: Reporter | None = None) -> Path:
    """Return the path of the cached image for `model`, with its SHA-256 verified.

    Download it if it is missing or corrupt.
    """
    path, reporter = get_cache_path(model), reporter or CollectingReporter()
    fallback_hint = (
        f"Get MicroPython for the {model.name} from micropython.org/download, and pass that "
        "file to `led-life uf2 --micropython`."
    )
    if path.is_file():
        if hashlib.sha256(files.read_bytes(path, uf2.MAX_FILE_BYTES)).hexdigest() == model.sha256:
            return path
        reporter.status(
            f"{path} has the wrong SHA-256. If a new download does too: {fallback_hint}"
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)  # a download error names this directory
    except OSError as error:
        raise UserError(f"Cannot create {path.parent}: {error.strerror}. {fallback_hint}") from None
    data = _download_image(model, path, reporter)
    if hashlib.sha256(data).hexdigest() != model.sha256:
        raise UserError(f"The download has the wrong SHA-256, so it was not kept. {fallback_hint}")
    files.write_atomically(path, data)
    return path


def find_pinned_model(path: Path) -> PicoModel | None:
    """Return the model whose pinned image has the SHA-256 of the file at `path`, or None."""
    sha256 = hashlib.sha256(files.read_bytes(path, uf2.MAX_FILE_BYTES)).hexdigest()
    return next((model for model in PICO_MODELS.values() if model.sha256 == sha256), None)


def _download_image(model: PicoModel, path: Path, reporter: Reporter) -> bytes:
    url = DOWNLOAD_URL + model.image_name
    reporter.status(f"Downloading MicroPython for the {model.name} from {url}")
    ssl_context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urllib.request.urlopen(url, timeout=30, context=ssl_context) as response:
            return bytes(response.read(files.MAX_FILE_BYTES))
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        hint = "Check your connection"
        if isinstance(reason, ssl.SSLCertVerificationError):
            hint = (
                "This computer cannot verify the site's certificate. Check its date, install its "
                "certificate store (on Linux, the ca-certificates package)"
            )
        raise UserError(
            f"The download for the {model.name} failed ({reason}). {hint} and try again. "
            f"Or get {url} with a browser and save it in {path.parent}."
        ) from None
