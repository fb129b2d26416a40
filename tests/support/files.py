"""Writes and reads file trees in the current directory."""

from pathlib import Path

from host_sim.payload.builder import PayloadRequest, build_payload


def write_files(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def read_tree(directory="out"):
    paths = filter(Path.is_file, Path(directory).rglob("*"))
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def collect_program_files(program):
    """Return the payload's files for the user program at the path `program`."""
    return build_payload(PayloadRequest(program=program)).files
