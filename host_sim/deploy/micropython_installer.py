"""Installs MicroPython on a Pico in BOOTSEL mode, after the user has confirmed it."""

import os
import time
from contextlib import suppress

from serial import SerialBase

from host_sim.common.errors import UserError, prefix_errors
from host_sim.common.reporter import Prompter, Reporter
from host_sim.hardware.pico_models import PICO_MODELS, PicoModel
from host_sim.toolchain.binary_info import patch_image_to_preserve_filesystem
from host_sim.toolchain.image_cache import fetch_pinned_image
from host_sim.transport import bootsel_drives, serial_ports

_MOUNT_TIMEOUT_S = 5
RESTART_TIMEOUT_S = 60  # Windows installs a driver on the first connection
_POLL_INTERVAL_S = 0.25


def install_micropython(
    port: str | None, model: PicoModel | None, prompter: Prompter, *, assume_yes: bool
) -> SerialBase:
    """Install the pinned image on the Pico in BOOTSEL mode, and return its open serial port."""
    drive = wait_for_drive()
    model = confirm_installation(drive, model, prompter, assume_yes=assume_yes)
    return install_image(load_official_image(model, prompter), model, drive, port, prompter)


def load_official_image(model: PicoModel, reporter: Reporter | None) -> bytes:
    """Return the pinned image for `model`, in a form whose installation keeps the Pico's files."""
    return patch_image_to_preserve_filesystem(fetch_pinned_image(model, reporter))


def confirm_installation(
    drive: bootsel_drives.BootselDrive,
    model: PicoModel | None,
    prompter: Prompter,
    *,
    assume_yes: bool,
) -> PicoModel:
    """Prompt for the model unless `model` is given, and for confirmation unless `assume_yes`.

    Return the model. Raise UserError if the user declines or `model` does not match the chip.
    """
    prompter.info(f"Found an {drive.chip} in BOOTSEL mode at {drive.path}.")
    model_by_radio = {
        candidate.has_radio: candidate
        for candidate in PICO_MODELS.values()
        if candidate.chip == drive.chip
    }
    base_model, radio_model = model_by_radio[False], model_by_radio[True]
    choices = f"--model {base_model.key} or --model {radio_model.key}"
    if model and model.chip != drive.chip:
        raise UserError(
            f"A {model.name} has an {model.chip}, so this is a {base_model.name} or a "
            f"{radio_model.name}. Use {choices} (MODEL= with make). Nothing was written."
        )
    is_prompt_required = not model or not assume_yes
    if is_prompt_required and not prompter.is_interactive:
        raise UserError(
            "Cannot prompt without a terminal, so nothing was written. Flash from a terminal, or "
            "confirm replacing the Pico's program with MicroPython: add --yes to `led-life flash`, "
            f"with {choices}."
        )

    if not model:
        prompter.info(
            f"A {radio_model.name} has a radio under a metal shield; a {base_model.name} has none."
        )
        has_radio = prompter.confirm("Does yours have a radio?", default=None)
        model = radio_model if has_radio else base_model
    prompter.info(
        f"MicroPython for the {model.name} will replace the program on it. A new Pico has "
        f"nothing to lose.\nFiles from an earlier MicroPython for the {model.name} are kept. "
        "Any others may be lost."
    )
    if not assume_yes and not prompter.confirm("Continue?"):
        raise UserError("Nothing was written.")
    return model


def install_image(
    image: bytes,
    model: PicoModel,
    drive: bootsel_drives.BootselDrive,
    port: str | None,
    prompter: Prompter,
) -> SerialBase:
    """Copy `image` to `drive`, and open the new serial port. Existing ports are excluded."""
    existing_selectors = serial_ports.list_selectors()
    with suppress(serial_ports.PortNotFoundError):
        if (
            port
            and port != "auto"
            and serial_ports.find_port_selector(serial_ports.find_port(port)) in existing_selectors
        ):
            raise UserError(
                f"--port {port} is a running board, not the Pico in BOOTSEL mode at {drive.path}. "
                "Omit --port, or unplug one of the two. Nothing was written."
            )
    prompter.info(f"Copying MicroPython for the {model.name}, then waiting for it to start.")
    copy_error = _copy_image(image, drive, model)
    with prefix_errors("MicroPython is installed."):
        if serial_port := serial_ports.wait_for_port(port, RESTART_TIMEOUT_S, existing_selectors):
            return serial_port
    if copy_error or drive in bootsel_drives.list_mounted_drives():
        cause = copy_error or "its drive is still mounted"
        raise UserError(
            f"Installing MicroPython on the {model.name} failed ({cause}). "
            "Plug it in again with BOOTSEL held, perhaps with another cable, and flash again."
        )
    if serial_ports.is_wsl():
        raise UserError(f"MicroPython for the {model.name} was copied. {serial_ports.WSL_HINT}")
    raise UserError(
        f"MicroPython for the {model.name} was copied, but {port or 'its serial port'} did not "
        f"appear in {RESTART_TIMEOUT_S} s. Plug the Pico in again without BOOTSEL, and flash "
        f"again. {serial_ports.RESCUE_HINT}"
    )


def wait_for_drive(timeout_s: float = _MOUNT_TIMEOUT_S) -> bootsel_drives.BootselDrive:
    """Return the only BOOTSEL drive, waiting up to `timeout_s` for the OS to mount it."""
    deadline = time.monotonic() + timeout_s
    while not bootsel_drives.list_mounted_drives() and time.monotonic() < deadline:
        time.sleep(_POLL_INTERVAL_S)
    drives = bootsel_drives.list_mounted_drives()
    labels = bootsel_drives.list_usb_drive_labels()
    if len(drives) > 1 or len(labels) > 1:
        names = labels if len(labels) > len(drives) else [str(drive.path) for drive in drives]
        raise UserError(
            f"Several Picos are in BOOTSEL mode: {', '.join(names)}. Unplug all but one."
        )
    if drives:
        return drives[0]
    if unreadable_drives := bootsel_drives.list_unreadable_drives():
        raise UserError(
            f"The Pico is in BOOTSEL mode, but this terminal has no permission to read its drive, "
            f"{unreadable_drives[0]}. On a Mac, allow it Removable Volumes in System Settings, "
            "under Privacy & Security, Files and Folders. Then run `led-life flash` again."
        )
    if not labels:
        raise UserError("The Pico was in BOOTSEL mode, but has disconnected. Check the cable.")
    raise UserError(
        f"The Pico is in BOOTSEL mode, but its drive is not mounted. Open {labels[0]} in your "
        f"file manager, or run `udisksctl mount -b /dev/disk/by-label/{labels[0]}`, or mount it "
        "on /mnt. Then flash again."
    )


def _copy_image(image: bytes, drive: bootsel_drives.BootselDrive, model: PicoModel) -> str | None:
    """Write `image` to `drive`. Return the message of a write error, or None.

    The error can be harmless: the Pico restarts on the last block, so its drive can disconnect
    while the file is being closed.
    """
    try:
        file = (drive.path / model.image_name).open("wb")
    except OSError as error:
        raise UserError(
            f"Cannot copy MicroPython for the {model.name} to {drive.path}: {error.strerror}. "
            "Check that the Pico is still plugged in, and that you may write to its drive."
        ) from None
    try:
        with file:
            file.write(image)
            file.flush()
            os.fsync(file.fileno())  # otherwise Linux can cache the write for 30 s
    except OSError as error:
        return error.strerror
    return None
