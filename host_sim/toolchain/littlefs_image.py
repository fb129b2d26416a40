"""The Pico's littlefs filesystem, as an image in a UF2 file or on the emulated chip."""

import posixpath
import sys
from dataclasses import replace
from pathlib import Path
from typing import override

from host_sim.common.errors import UserError
from host_sim.common.files import FileTree
from host_sim.toolchain import binary_info, uf2

try:
    from littlefs import LittleFS, LittleFSError, UserContext
    from littlefs.lfs import LFSConfig
except ImportError:
    raise UserError(
        "`led-life uf2` and the emulated Pico need littlefs-python, which is not installed. "
        f'Try: "{sys.executable}" -m pip install littlefs-python\n'
        "On a very new Python that requires a C compiler. Without one, install LED Life on an "
        "older Python (with make, add PYTHON=python3.14), or use `led-life flash`, which does not "
        "need littlefs-python."
    ) from None

__all__ = [
    "LittleFS",
    "LittleFSError",
    "UserContext",
    "bundle_files",
    "create_filesystem",
    "write_file",
]


def create_filesystem(flash: UserContext, disk_version: int = 0) -> LittleFS:
    """Return an unmounted filesystem on `flash`. A `disk_version` of 0 mounts any version."""
    return LittleFS(
        flash,
        block_size=uf2.SECTOR_SIZE,
        block_count=len(flash.buffer) // uf2.SECTOR_SIZE,
        prog_size=uf2.PAGE_SIZE,
        disk_version=disk_version,
        mount=False,
    )


def write_file(filesystem: LittleFS, path: str, data: bytes) -> None:
    """Write `data` to `path`, creating its directories. A trailing slash creates no file."""
    directory, name = posixpath.split(f"/{path}")
    filesystem.makedirs(directory, exist_ok=True)
    if name:
        with filesystem.open(path, "wb") as file:
            file.write(data)


def bundle_files(image_path: Path, tree: FileTree) -> bytes:
    """Return a UF2 file of the image at `image_path` plus a filesystem that contains `tree`."""
    image = uf2.read_image(image_path)
    address_range = binary_info.get_filesystem_range(image, str(image_path))
    flash = _RecordingFlash(len(address_range))
    filesystem = create_filesystem(flash, disk_version=0x0002_0000)  # which MicroPython 1.25 reads
    filesystem.format()
    filesystem.mount()
    for path, data in tree.items():
        write_file(filesystem, path, data)
    filesystem.unmount()

    pages = {address: page for address, page in image.pages.items() if address not in address_range}
    for block in flash.accessed_blocks:
        for offset in range(block * uf2.SECTOR_SIZE, (block + 1) * uf2.SECTOR_SIZE, uf2.PAGE_SIZE):
            pages[address_range.start + offset] = bytes(
                flash.buffer[offset : offset + uf2.PAGE_SIZE]
            )
    return uf2.encode_image(replace(image, pages=pages))


class _RecordingFlash(UserContext):
    """Records every block that littlefs erases or reads.

    A directory has two blocks, of which one may be read but never written. If the UF2 omitted
    it, the Pico's stale data would remain there, and littlefs could select that as the newer block.
    """

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.accessed_blocks = {0, 1}

    @override
    def read(self, cfg: LFSConfig, block: int, off: int, size: int) -> bytearray:
        self.accessed_blocks.add(block)
        return super().read(cfg, block, off, size)

    @override
    def erase(self, cfg: LFSConfig, block: int) -> int:
        self.accessed_blocks.add(block)
        return super().erase(cfg, block)
