"""The UF2 container: 512-byte blocks that each carry one 256-byte page of flash."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from host_sim.common import files
from host_sim.common.errors import UserError
from host_sim.hardware.pico_models import Chip

RP2040_FAMILY_ID = 0xE48BFF56
_RP2350_FAMILY_IDS = (0xE48BFF59, 0xE48BFF5A)  # Arm and RISC-V
# An RP2350 image starts with one block of this family, the workaround for erratum E10. The block
# numbers and the block count of the rest of the file exclude it.
_ABSOLUTE_FAMILY_ID = 0xE48BFF57
FLASH_START, FLASH_SIZE = 0x10000000, 16 * 2**20
PAGE_SIZE, SECTOR_SIZE = 256, 4096
MAX_FILE_BYTES = 2 * FLASH_SIZE + 2**20  # each page occupies a block of twice its size

_BLOCK_STRUCT = struct.Struct("<8I476sI")
_MAGIC = (0x0A324655, 0x9E5D5157, 0x0AB16F30)
_FAMILY_ID_PRESENT_FLAG = 0x2000


class _Block(NamedTuple):
    magic1: int
    magic2: int
    flags: int
    address: int
    payload_size: int
    block_number: int
    block_count: int
    family: int
    data: bytes
    magic3: int


@dataclass(frozen=True)
class Uf2Image:
    family_id: int
    pages: dict[int, bytes]  # by address
    erratum_block: bytes = b""

    @property
    def chip(self) -> Chip:
        return Chip.RP2040 if self.family_id == RP2040_FAMILY_ID else Chip.RP2350


def read_image(path: Path) -> Uf2Image:
    data = files.read_bytes(path, MAX_FILE_BYTES)
    if not data.startswith(struct.pack("<2I", *_MAGIC[:2])):
        raise UserError(f"{path} is not a UF2 file.")
    corrupt_file_error = UserError(f"{path} is truncated or corrupt. Download or build it again.")
    erratum_block = data[: _BLOCK_STRUCT.size] if has_erratum_block(data) else b""
    if len(data) % _BLOCK_STRUCT.size or data == erratum_block:
        raise corrupt_file_error
    blocks = [_Block(*fields) for fields in _BLOCK_STRUCT.iter_unpack(data[len(erratum_block) :])]
    family = blocks[0].family
    if family not in (RP2040_FAMILY_ID, *_RP2350_FAMILY_IDS):
        raise UserError(f"{path} is for another chip (UF2 family {family:#x}), not a Pico.")
    pages = {}
    for index, block in enumerate(blocks):
        has_magic = (block.magic1, block.magic2, block.magic3) == _MAGIC
        is_in_order = block.block_number == index and block.block_count == len(blocks)
        if not (
            has_magic and is_in_order and block.payload_size == PAGE_SIZE and block.family == family
        ):
            raise corrupt_file_error
        if block.address % PAGE_SIZE or not 0 <= block.address - FLASH_START < FLASH_SIZE:
            raise UserError(f"{path} is not an image for the Pico's flash.")
        pages[block.address] = block.data[:PAGE_SIZE]
    return Uf2Image(family, pages, erratum_block)


def has_erratum_block(data: bytes) -> bool:
    return data[28:32] == _ABSOLUTE_FAMILY_ID.to_bytes(4, "little")  # the first block's family


def move_erratum_block(data: bytes, address: int) -> bytes:
    return data[:12] + address.to_bytes(4, "little") + data[16:]  # the first block's address


def replace_bytes(data: bytes, old: bytes, new: bytes) -> bytes:
    """Return the UF2 file `data` with `old` replaced by `new` in its flash contents.

    `old` and `new` must have the same length. A match may span pages.
    """
    blocks = [_Block(*fields) for fields in _BLOCK_STRUCT.iter_unpack(data)]
    flash = b"".join(block.data[:PAGE_SIZE] for block in blocks).replace(old, new)
    return b"".join(
        _BLOCK_STRUCT.pack(
            *block._replace(data=flash[start : start + PAGE_SIZE] + block.data[PAGE_SIZE:])
        )
        for block, start in zip(blocks, range(0, len(flash), PAGE_SIZE), strict=True)
    )


def encode_image(image: Uf2Image) -> bytes:
    # The boot ROM tracks erases by block number, so each sector must include all 16 pages.
    sectors = sorted({address - address % SECTOR_SIZE for address in image.pages})
    addresses = [
        sector + offset for sector in sectors for offset in range(0, SECTOR_SIZE, PAGE_SIZE)
    ]
    blocks = [image.erratum_block]
    for index, address in enumerate(addresses):
        header = _FAMILY_ID_PRESENT_FLAG, address, PAGE_SIZE, index, len(addresses), image.family_id
        page = image.pages.get(address, b"\xff" * PAGE_SIZE)
        blocks.append(_BLOCK_STRUCT.pack(*_MAGIC[:2], *header, page, _MAGIC[2]))
    return b"".join(blocks)
