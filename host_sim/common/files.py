"""Size-limited reads, text decoding, atomic writes, and the locations of bundled files."""

import importlib.util
import itertools
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import webencodings

from host_sim.common.errors import UserError, format_suggestion

MAX_FILE_BYTES = 16 * 2**20
STANDARD_INPUT = Path("-")

type FileTree = dict[str, bytes]  # the contents of each file, by its path on a Pico

# A wheel carries boards/ and firmware/main.py inside this package; a checkout has them beside it.
_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
BUNDLED_DIRECTORY = (
    _PACKAGE_DIRECTORY / "bundled"
    if (_PACKAGE_DIRECTORY / "bundled").is_dir()
    else _PACKAGE_DIRECTORY.parent
)


def find_firmware_directory() -> Path:
    """Return the ledlife package's directory without importing it: it may have a syntax error."""
    spec = importlib.util.find_spec("ledlife")
    assert spec and spec.origin
    return Path(spec.origin).parent


def validate_checkout() -> None:
    """Raise UserError inside a checkout whose firmware or boards differ from the installed ones."""
    candidates = (Path.cwd(), *Path.cwd().parents)
    checkout = next((path for path in candidates if _is_checkout(path)), BUNDLED_DIRECTORY)
    if checkout == BUNDLED_DIRECTORY:
        return
    installed_files = _read_editable_files(BUNDLED_DIRECTORY, find_firmware_directory())
    checkout_files = _read_editable_files(checkout, checkout / "firmware/ledlife")
    if differences := installed_files.items() ^ checkout_files.items():
        raise UserError(
            f"This led-life is installed in {_PACKAGE_DIRECTORY.parent}, and would ignore "
            f"{min(differences)[0]} in {checkout}, which differs from its own. To use that "
            "checkout's files, run `uv run led-life ...` or `make` there."
        )


def _is_checkout(directory: Path) -> bool:
    return all(os.path.isdir(directory / name) for name in ("firmware/ledlife", "host_sim"))


def _read_editable_files(root_directory: Path, firmware_directory: Path) -> dict[str, str]:
    """Return the text of the firmware's code and the boards, by path in a checkout."""
    paths = {f"firmware/ledlife/{path.name}": path for path in firmware_directory.glob("[!.]*.py")}
    other_paths = (
        *root_directory.glob("boards/[!.]*.toml"),
        *root_directory.glob("firmware/main.py"),
    )
    paths |= {path.relative_to(root_directory).as_posix(): path for path in other_paths}
    return {name: decode_text(path.read_bytes()) for name, path in paths.items()}


def resolve_builtin_name(
    name: str, path: str, kind: str, builtin_names: Collection[str]
) -> str | None:
    """Return the item of `builtin_names` that matches `name`, ignoring case.

    Return None if `path` is a file, so that a built-in added later never shadows a user's file.
    If there is neither, raise UserError. `kind` is the noun in its message, such as "board".
    """
    if os.path.exists(path) and not os.path.isdir(path):
        return None
    for builtin_name in builtin_names:
        if builtin_name.lower() == name.lower():
            return builtin_name
    hint = format_suggestion(name, builtin_names)
    if re.search("[\b\f\n\r\t]", name):  # TOML unescapes these in "C:\temp\new.rle"
        hint = " A backslash in it was parsed as an escape sequence: write / instead."
    quoted_path = f"'{path}'" if path.isprintable() else repr(path)  # repr doubles each backslash
    raise UserError(
        f"There is no {kind} file {quoted_path} and no built-in {kind} of that name."
        f"{hint} Built in: {', '.join(builtin_names)}."
    )


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path), max_bytes)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {_format_os_error(error)}") from None


def read_stream(stream: BinaryIO, name: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise UserError(f"{name} is larger than the limit of {max_bytes >> 20} MiB.")
    return data


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8, or by its byte order mark, and convert line endings to \\n.

    Invalid bytes, such as Latin-1 in a comment, become U+FFFD.
    """
    text, _ = webencodings.decode(data, "utf-8")
    return normalise_line_endings(text)


def normalise_line_endings(text: str) -> str:
    # Python's csv module writes CR CR LF on Windows, unless its file has newline="".
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def write_output(path: Path, data: bytes, suffix: str, input_paths: Iterable[Path] = ()) -> None:
    """Validate `path` with `validate_output_path`, and write `data` to it atomically."""
    validate_output_path(path, suffix, input_paths)
    write_atomically(path, data)


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to a temporary file and rename it to `path`. Raise UserError on failure."""
    _validate_writable(path)
    with _reserve_temporary_path(path) as (temporary_path, target_path):
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            path.write_bytes(data)
            return
        temporary_path.write_bytes(data)
        if target_path.exists():
            shutil.copymode(target_path, temporary_path)
        temporary_path.replace(target_path)


def validate_output_path(path: Path, suffix: str, input_paths: Iterable[Path]) -> None:
    """Raise UserError if `path` is unwritable, in `input_paths`, or a file without `suffix`.

    `suffix` is the output's file extension, such as ".gif". `write_output` calls this function.
    Call it directly to fail before a slow computation.
    """
    if os.path.isfile(path):
        _validate_output_is_not_input(path, input_paths)
        if not os.path.realpath(path).lower().endswith(suffix):
            raise UserError(
                f"{path} exists and is not a {suffix} file, so it was not overwritten. "
                f"Choose another output path, such as {path.stem}-1{suffix}."
            )
    _validate_writable(path)


def _validate_writable(path: Path) -> None:
    with _reserve_temporary_path(path) as (temporary_path, target_path):
        with suppress(FileNotFoundError):
            file_status = path.stat()
            # Check the mode bits: a rename ignores them, and os.access() is always true for root.
            if not (file_status.st_mode & 0o222 and os.access(path, os.W_OK)):
                raise UserError(f"{path} is write-protected, so it was not overwritten.")
            if not path.is_file():  # a pipe or a device needs no temporary file
                return
        # Create a probe file, to test that the directory is writable and the file name is valid.
        temporary_path.mkdir()
        try:
            (temporary_path / target_path.name).touch()
        finally:
            shutil.rmtree(temporary_path)


def _validate_output_is_not_input(path: Path, input_paths: Iterable[Path]) -> None:
    for input_path in input_paths:
        with suppress(OSError):  # the name of a built-in, or a closed standard input
            if os.path.samestat(
                path.stat(), os.stat(0 if input_path == STANDARD_INPUT else input_path)
            ):
                raise UserError(
                    f"Writing {path} would overwrite this command's input, {input_path}. Choose "
                    "another name."
                )


def find_unused_path(stem: str, suffix: str, *, try_unnumbered: bool = False) -> Path:
    """Return the first of stem-1, stem-2 and so on that is unused in the current directory.

    With `try_unnumbered`, the first candidate is `stem` itself.
    """
    names = (
        stem if try_unnumbered and number == 1 else f"{stem}-{number}"
        for number in itertools.count(1)
    )
    return next(Path(name + suffix) for name in names if not os.path.lexists(name + suffix))


@contextmanager
def _reserve_temporary_path(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a temporary path, deleted on exit, and `path` with its symbolic links resolved.

    An OSError in the block becomes a UserError.
    """
    target_path = Path(os.path.realpath(path))
    temporary_path = target_path.parent / f".led-life-{os.getpid()}.part"
    try:
        yield temporary_path, target_path
    except OSError as error:
        raise UserError(f"Cannot write {path}: {_format_os_error(error)}") from None
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def _format_os_error(error: OSError) -> str:
    if os.name == "nt" and isinstance(error, PermissionError):  # also for a file that is in use
        return f"{error.strerror}. If another program has it open, close it there and try again."
    return f"{error.strerror}."
