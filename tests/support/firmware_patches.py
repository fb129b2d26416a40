"""Creates modified firmware files, as a user would by editing them."""

from support.picos import build_board_and_firmware


def read_firmware_source(path):
    return build_board_and_firmware("")[1][path].decode()


def patch_firmware_file(path, old, new):
    """Return {path: content} for the firmware file `path`, with `old` replaced by `new`."""
    source = read_firmware_source(path)
    assert source.count(old) == 1, f"`{old}` must occur exactly once in {path} to be patched."
    return {path: source.replace(old, new).encode()}


def patch_initial_mode(mode, body):
    """Return a patched game.py whose initial mode subclasses `mode` with the class body `body`."""
    path, extra_source = "lib/ledlife/game.py", f"\nclass CustomMode({mode}):\n    {body}\n"
    extra_source += "default_first_mode = first_mode\ndef first_mode(world, down):\n"
    extra_source += "    play = default_first_mode(world, down)\n"
    arguments = {"Mode": "world", "Play": "world, play.picture.field", "Ambient": "play"}
    extra_source += f"    return CustomMode({arguments[mode]})\n"
    imports = "from ledlife.ambient import Ambient\n" * (mode == "Ambient")
    return {path: (read_firmware_source(path) + imports + extra_source).encode()}
