"""Finds Picos in BOOTSEL mode. Such a Pico is a USB mass storage device with no serial port."""

import glob
import os
import re
import string
from dataclasses import dataclass
from pathlib import Path

from host_sim.hardware.pico_models import Chip

_WINDOWS_MOUNTS = [f"{letter}:/" for letter in string.ascii_uppercase[2:]]
_MACOS_MOUNTS = ["/Volumes/*"]
_LINUX_MOUNTS = ["/media/*", "/media/*/*", "/run/media/*", "/run/media/*/*", "/mnt", "/mnt/*"]
MOUNT_POINT_GLOBS = _WINDOWS_MOUNTS if os.name == "nt" else _MACOS_MOUNTS + _LINUX_MOUNTS
USB_UEVENT_GLOB = "/sys/bus/usb/devices/*/uevent"

_BOARD_ID_PATTERN = r"Board-ID: (\S+)"  # Board-ID: RPI-RP2
# Example: DEVTYPE=usb_device, and on a later line PRODUCT=2e8a/3/100
_USB_ID_PATTERN = r"usb_device\n.*PRODUCT=(\w+/\w+)"
_CHIP_BY_BOARD_ID = {"RPI-RP2": Chip.RP2040, "RP2350": Chip.RP2350}
_LABEL_BY_USB_ID = {"2e8a/3": "RPI-RP2", "2e8a/f": "RP2350"}


@dataclass(frozen=True)
class BootselDrive:
    path: Path
    chip: Chip


def is_any_attached() -> bool:
    return bool(list_mounted_drives() or list_unreadable_drives() or list_usb_drive_labels())


def list_mounted_drives() -> list[BootselDrive]:
    chip_by_path = {  # keyed by resolved path, since two mount points can refer to one drive
        info_path.parent.resolve(): _CHIP_BY_BOARD_ID[board_id]
        for mount_glob in MOUNT_POINT_GLOBS
        for info_path, board_id in _search_files(
            os.path.join(mount_glob, "INFO_UF2.TXT"), _BOARD_ID_PATTERN
        )
        if board_id in _CHIP_BY_BOARD_ID
    }
    return [BootselDrive(path, chip) for path, chip in sorted(chip_by_path.items())]


def list_unreadable_drives() -> list[Path]:
    """Return the drives that have a Pico's volume label but deny read access.

    macOS can deny a terminal access to all removable volumes.
    """
    drives = [Path(path) for mount_glob in MOUNT_POINT_GLOBS for path in glob.glob(mount_glob)]
    labels = tuple(_LABEL_BY_USB_ID.values())
    return [drive for drive in drives if drive.name.startswith(labels) and _is_access_denied(drive)]


def _is_access_denied(drive: Path) -> bool:
    try:
        (drive / "INFO_UF2.TXT").read_bytes()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def list_usb_drive_labels() -> list[str]:
    """Return the volume label of each Pico in BOOTSEL mode, mounted or not (Linux only)."""
    usb_ids = [usb_id for _, usb_id in _search_files(USB_UEVENT_GLOB, _USB_ID_PATTERN)]
    return [_LABEL_BY_USB_ID[usb_id] for usb_id in usb_ids if usb_id in _LABEL_BY_USB_ID]


def _search_files(path_glob: str, pattern: str) -> list[tuple[Path, str]]:
    """Return (path, group 1) for each file in `path_glob` whose text matches `pattern`."""
    matches = []
    for path in map(Path, glob.glob(path_glob)):
        try:
            match = re.search(pattern, path.read_text(errors="replace"), re.DOTALL)
        except OSError:  # permission denied, or the device was just unplugged
            continue
        if match:
            matches.append((path, match[1]))
    return matches
