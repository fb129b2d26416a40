"""Fake MicroPython images, and a model of how the boot ROM writes a UF2 file to flash."""

import struct

from host_sim.hardware.pico_models import PICO_MODELS
from host_sim.toolchain import image_cache

FLASH_START = 0x10000000
# Each model's filesystem start address, filesystem size in KiB, and UF2 family ID.
IMAGE_PARAMETERS = {
    "Pico": (0x100A0000, 1408, 0xE48BFF56),
    "Pico W": (0x1012C000, 848, 0xE48BFF56),
    "Pico 2": (0x10100000, 3072, 0xE48BFF59),
    "Pico 2 W": (0x10180000, 2560, 0xE48BFF59),
}
MODEL_KEYS = {"Pico": "pico", "Pico W": "pico-w", "Pico 2": "pico2", "Pico 2 W": "pico2-w"}


def create_uf2_block(address, page, block_number, block_count, family):
    header = struct.pack(
        "<8I", 0x0A324655, 0x9E5D5157, 0x2000, address, 256, block_number, block_count, family
    )
    return header + page.ljust(476, b"\0") + struct.pack("<I", 0x0AB16F30)


def create_fake_image(
    start, size_kib, family, version=b"v1.29.0", tag=b"MP", board=b"pico", extra=b""
):
    """Return a UF2 file that contains only binary info records and the bytes `extra`."""
    program = bytearray(b"\x5a" * 5120)  # ends part-way through a sector
    struct.pack_into(
        "<5I", program, 0x1D4, 0x7188EBF2, FLASH_START + 0x400, FLASH_START + 0x414, 0, 0xE71AA390
    )
    record_addresses = [FLASH_START + offset for offset in (0x500, 0x520, 0x560, 0x580)]
    struct.pack_into("<5I", program, 0x400, 0x20000000, *record_addresses)
    struct.pack_into("<H2s3I", program, 0x500, 7, tag, FLASH_START + 0x600, start, size_kib * 1024)
    struct.pack_into("<H2s3I", program, 0x560, 7, tag, FLASH_START + 0x620, start - 2**17, 2**17)
    struct.pack_into("<H2s2I", program, 0x580, 6, b"RP", 0xB63CFFBB, FLASH_START + 0x640)
    struct.pack_into("32s32s32s32s", program, 0x600, b"MicroPython", b"ROMFS", board, extra)
    struct.pack_into("<H2s2I", program, 0x520, 6, b"RP", 0x11A9BC3A, FLASH_START + 0x540)
    struct.pack_into("16s", program, 0x540, version)
    erratum_block = (
        create_uf2_block(0x10FFFF00, b"\xef" * 256, 0, 2, 0xE48BFF57)
        if family == 0xE48BFF59
        else b""
    )
    pages = [bytes(program[offset : offset + 256]) for offset in range(0, len(program), 256)]
    return erratum_block + b"".join(
        create_uf2_block(FLASH_START + 256 * index, page, index, 20, family)
        for index, page in enumerate(pages)
    )


def flash_uf2(flash, data):
    """Write the UF2 `data` to `flash` as an A2 RP2350 does, even blocks marked to be ignored."""
    transfer, erased_sectors = None, set()
    for offset in range(0, len(data), 512):
        address, _, _, block_count, family = struct.unpack_from("<5I", data, offset + 12)
        if transfer != (block_count, family):
            transfer, erased_sectors = (block_count, family), set()
        start = (address - FLASH_START) % len(flash)  # the chip ignores excess address bits
        if address // 4096 not in erased_sectors:
            erased_sectors.add(address // 4096)
            flash[start // 4096 * 4096 : start // 4096 * 4096 + 4096] = b"\xff" * 4096
        old_page, new_page = flash[start : start + 256], data[offset + 32 : offset + 288]
        flash[start : start + 256] = (int.from_bytes(old_page) & int.from_bytes(new_page)).to_bytes(
            256
        )


OFFICIAL_IMAGE_PATHS = {
    key: image_cache.get_cache_path(model) for key, model in PICO_MODELS.items()
}
