"""Reads a MicroPython image's binary info: its version, board name and filesystem range."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.hardware.pico_models import PICO_MODELS
from host_sim.toolchain import uf2

MIN_VERSION = (1, 25)  # in older versions, SPI always claims a MISO pin, which a button may use

# The pico-sdk's "binary info": a header near the start of flash points at a table of records.
# The header is three addresses between two fixed markers.
_HEADER = re.compile(b"\xf2\xeb\x88\x71(.{12})\x90\xa3\x1a\xe7", re.DOTALL)
_STRING_RECORD, _BLOCK_DEVICE_RECORD = 6, 7
_VERSION_ID, _BOARD_ID = 0x11A9BC3A, 0xB63CFFBB
_VERSION = re.compile(r"v?(\d{1,3})\.(\d{1,3})")  # v1.25.0
# The USB mass storage interface descriptor. MicroPython uses FAT if and only if it has one.
_MASS_STORAGE_DESCRIPTOR = re.compile(b"\x09\x04.\x00\x02\x08\x06\x50", re.DOTALL)


def patch_image_to_preserve_filesystem(path: Path) -> bytes:
    """Return the pinned image at `path`, patched if installing it would erase user files.

    An RP2350 image starts with a block for the last page of 16 MiB, the workaround for erratum E10.
    An A2 chip erases that address, which on a smaller flash wraps to the end of the filesystem.
    Lowered by the filesystem's size, it wraps to the unused sector before the filesystem, and is
    still beyond every partition, as the workaround requires.
    """
    data = files.read_bytes(path)
    if not uf2.has_erratum_block(data):
        return data
    last_page_address = uf2.FLASH_START + uf2.FLASH_SIZE - uf2.PAGE_SIZE
    return uf2.move_erratum_block(
        data, last_page_address - len(get_filesystem_range(uf2.read_image(path), str(path)))
    )


def get_board_name(image: uf2.Uf2Image) -> str:
    """Return the name of the Pico model that `image` targets, or else its raw board name."""
    board = _find_string(_flatten_image(image), _BOARD_ID) or "unnamed"
    model = PICO_MODELS.get(board.replace("_", "-"))
    return model.name if model else f"{board} board"


def get_filesystem_range(image: uf2.Uf2Image, image_name: str) -> range:
    """Return the flash addresses of the filesystem in `image`.

    Raise UserError, naming `image_name`, unless it is a supported MicroPython with littlefs.
    """
    flash, address_range = _flatten_image(image), None
    for record_type, tag, name_address, start, size in _iterate_records(flash):
        is_block_device = (record_type, tag) == (_BLOCK_DEVICE_RECORD, b"MP")
        if is_block_device and _read_string(flash, name_address) == "MicroPython":
            address_range = range(start, start + size)
    if not address_range or not _is_valid_filesystem_range(address_range):
        raise UserError(
            f"{image_name} is not MicroPython. Get an image from micropython.org/download."
        )
    source_description = f"{image_name}, for the {get_board_name(image)},"
    if _MASS_STORAGE_DESCRIPTOR.search(flash):
        raise UserError(
            f"{source_description} keeps its files on a FAT drive. Only littlefs is supported, "
            "which the images for the Pico, Pico W, Pico 2 and Pico 2 W use."
        )
    if version := get_version(image):
        validate_version(
            version, source_description, "Get a newer one from micropython.org/download."
        )
    return address_range


def get_version(image: uf2.Uf2Image) -> tuple[int, int] | None:
    """Return the major and minor MicroPython version that `image` declares, if any."""
    match = _VERSION.match(_find_string(_flatten_image(image), _VERSION_ID) or "")
    return (int(match[1]), int(match[2])) if match else None


def _is_valid_filesystem_range(address_range: range) -> bool:
    return (
        address_range.start % uf2.SECTOR_SIZE == 0
        and address_range.start > uf2.FLASH_START
        and address_range.stop <= uf2.FLASH_START + uf2.FLASH_SIZE
        and len(address_range) >= 32 * uf2.SECTOR_SIZE  # the minimum size for the game
    )


def validate_version(version: tuple[int, int], source_description: str, hint: str) -> None:
    """Raise UserError with `source_description` and `hint` if `version` is below MIN_VERSION."""
    if version < MIN_VERSION:
        raise UserError(
            f"{source_description} has MicroPython {version[0]}.{version[1]}, and the game needs "
            f"{MIN_VERSION[0]}.{MIN_VERSION[1]} or later. {hint}"
        )


def _flatten_image(image: uf2.Uf2Image) -> bytes:
    """Return the pages of `image` as contiguous bytes from FLASH_START, with zeros in any gaps."""
    addresses = range(uf2.FLASH_START, max(image.pages) + uf2.PAGE_SIZE, uf2.PAGE_SIZE)
    return b"".join(image.pages.get(address, bytes(uf2.PAGE_SIZE)) for address in addresses)


def _iterate_records(flash: bytes) -> Iterator[tuple[int, bytes, int, int, int]]:
    """Yield each record's type, its tag, and three 32-bit fields that depend on the type."""
    header = _HEADER.search(flash, 0, uf2.SECTOR_SIZE)
    if not header:
        return
    start, end, _ = struct.unpack("<3I", header[1])
    table = _read_bytes(flash, start, end - start)
    for offset in range(0, len(table), 4):
        address = int.from_bytes(table[offset : offset + 4], "little")
        record = _read_bytes(flash, address, 16)
        if len(record) == 16:  # skip records in RAM, which are outside the image
            yield struct.unpack("<H2s3I", record)


def _find_string(flash: bytes, string_id: int) -> str | None:
    for record_type, tag, record_id, address, _ in _iterate_records(flash):
        if (record_type, tag, record_id) == (_STRING_RECORD, b"RP", string_id):
            return _read_string(flash, address)
    return None


def _read_string(flash: bytes, address: int) -> str:
    return _read_bytes(flash, address, 64).partition(b"\0")[0].decode(errors="replace")


def _read_bytes(flash: bytes, address: int, byte_count: int) -> bytes:
    offset = address - uf2.FLASH_START
    return flash[offset : offset + byte_count] if offset >= 0 else b""
