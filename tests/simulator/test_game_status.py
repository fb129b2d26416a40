"""Guards against renaming the firmware variables that the status line reads by name."""

from support.picos import boot_virtual_pico


def test_game_status_inspected_names_exist_in_firmware():
    game = boot_virtual_pico().get_local_variable("game")
    assert game.awake is True
    assert game.mode.name == "play"
    assert game.mode.running is False
    assert game.mode.generation == 0
