"""The Pico's filesystem, in memory: `open` and the file functions of `os`."""

import io
import math
import posixpath
from collections.abc import Iterator
from typing import Any, override

from host_sim.backends.modules.errno import create_os_error
from host_sim.backends.runtime.conversions import as_buffer, to_utf8_bytes
from host_sim.common.files import FileTree

BLOCK_SIZE, BLOCK_COUNT = 4096, 352
_DIRECTORY_MODE, _FILE_MODE = 0x4000, 0x8000
OS_FUNCTIONS = "chdir getcwd ilistdir listdir mkdir remove rename rmdir stat statvfs"


class MemoryFilesystem:
    def __init__(self, files: FileTree) -> None:
        """Store `files`, whose paths have no leading /. A trailing / marks a directory."""
        self.files = {path: data for path, data in files.items() if not path.endswith("/")}
        self.directories = {""}
        for path in files:
            while path := posixpath.dirname(path):
                self.directories.add(path)
        self._cwd = ""

    def copy(self) -> MemoryFilesystem:
        """Return a copy of the flushed state, as the next power-up would mount it."""
        copy = MemoryFilesystem(self.files)
        copy.directories |= self.directories
        return copy

    def resolve(self, path: str | bytes) -> str:
        text = path if isinstance(path, str) else to_utf8_bytes(path).decode()
        return posixpath.normpath(posixpath.join("/", self._cwd, text)).lstrip("/")

    def count_free_blocks(self) -> int:
        used_block_count = sum(math.ceil(len(data) / BLOCK_SIZE) for data in self.files.values())
        return BLOCK_COUNT - used_block_count - 2 * len(self.directories)

    def open(self, path: str, mode: str = "r", buffering: int = -1, encoding: Any = None) -> Any:
        path = self.resolve(path)
        if path in self.directories:
            raise create_os_error("EISDIR")
        if "x" in mode and path in self.files:
            raise create_os_error("EEXIST")
        is_creating = set(mode) & set("wax")
        if is_creating:
            self._require_parent(path)
        else:
            self._require_path(path)
        self.files.setdefault(path, b"")
        file = _BinaryFile(self, path, mode)
        return file if "b" in mode else _TextFile(file, "utf-8", "surrogateescape", "\n")

    def chdir(self, path: str) -> None:
        self._cwd = self._require_directory(self.resolve(path))

    def getcwd(self) -> str:
        return "/" + self._cwd

    def ilistdir(self, path: str = "") -> Iterator[tuple[str, int, int, int]]:
        children = self._list_children(self._require_directory(self.resolve(path)))
        statuses = {posixpath.basename(child): self.stat("/" + child) for child in children}
        return ((name, status[0], 0, status[6]) for name, status in statuses.items())  # type, size

    def listdir(self, path: str = "") -> list[str]:
        return [entry[0] for entry in self.ilistdir(path)]

    def mkdir(self, path: str) -> None:
        path = self.resolve(path)
        if path in self.files or path in self.directories:
            raise create_os_error("EEXIST")
        self._require_parent(path)
        self.directories.add(path)

    def remove(self, path: str) -> None:
        path = self._require_path(self.resolve(path))
        if not path:  # the root directory
            raise create_os_error("EPERM")
        if self._list_children(path):
            raise create_os_error("ENOTEMPTY")
        self.files.pop(path, None)
        self.directories.discard(path)

    rmdir = remove

    def rename(self, old_path: str, new_path: str) -> None:
        old_path, new_path = self._require_path(self.resolve(old_path)), self.resolve(new_path)
        self._require_parent(new_path)
        if old_path in self.files and new_path in self.directories:
            raise create_os_error("EISDIR")

        def get_renamed_path(path: str) -> str:
            is_affected = path == old_path or path.startswith(f"{old_path}/")
            return new_path + path.removeprefix(old_path) if is_affected else path

        moved_paths = [path for path in self.files if get_renamed_path(path) != path]
        self.files |= {get_renamed_path(path): self.files.pop(path) for path in moved_paths}
        self.directories = set(map(get_renamed_path, self.directories))

    def stat(self, path: str) -> tuple[int, ...]:
        path = self._require_path(self.resolve(path))
        file_type = _FILE_MODE if path in self.files else _DIRECTORY_MODE
        return file_type, 0, 0, 0, 0, 0, len(self.files.get(path, b"")), 0, 0, 0

    def statvfs(self, path: str) -> tuple[int, ...]:
        return (
            BLOCK_SIZE,
            BLOCK_SIZE,
            BLOCK_COUNT,
            self.count_free_blocks(),
            self.count_free_blocks(),
            0,
            0,
            0,
            0,
            255,
        )

    def _require_path(self, path: str) -> str:
        if path not in self.files and path not in self.directories:
            raise create_os_error("ENOENT")
        return path

    def _require_directory(self, path: str) -> str:
        if path not in self.directories:
            raise create_os_error("ENOENT")
        return path

    def _require_parent(self, path: str) -> str:
        return self._require_directory(posixpath.dirname(path))

    def _list_children(self, directory: str) -> list[str]:
        paths = [*self.files, *self.directories]
        return sorted(path for path in paths if path and posixpath.dirname(path) == directory)


class _TextFile(io.TextIOWrapper):
    @override
    def write(self, data: Any) -> int:
        """Write `data`, which may be str or bytes, and return the byte count."""
        if not self.writable():
            raise create_os_error("EBADF")
        text = bytes(as_buffer(data)).decode(errors="surrogateescape")
        super().write(text)
        return len(as_buffer(data))


class _BinaryFile(io.BytesIO):
    """A file whose writes are committed atomically by flush() or close(), as on littlefs."""

    def __init__(self, filesystem: MemoryFilesystem, path: str, mode: str) -> None:
        super().__init__(b"" if "w" in mode else filesystem.files[path])
        self._filesystem, self._path, self._mode = filesystem, path, mode

    @override
    def writable(self) -> bool:
        return bool(set(self._mode) & set("wax+"))

    @override
    def write(self, data: Any) -> int:
        if not self.writable():
            raise create_os_error("EBADF")
        if "a" in self._mode:
            self.seek(0, io.SEEK_END)
        data = data.encode() if isinstance(data, str) else data
        max_size = (
            len(self._filesystem.files.get(self._path, b""))
            + BLOCK_SIZE * self._filesystem.count_free_blocks()
        )
        if self.tell() + len(data) > max_size:
            raise create_os_error("ENOSPC")
        return super().write(data)

    @override
    def flush(self) -> None:
        if self.writable() and self._path in self._filesystem.files:
            self._filesystem.files[self._path] = self.getvalue()

    @override
    def close(self) -> None:
        if not self.closed:
            self.flush()
        super().close()
