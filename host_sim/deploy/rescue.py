"""`flash --rescue`: recovers a Pico whose program cannot be interrupted.

It installs an idle image: the official image with the strings "boot.py" and "main.py" replaced, so
that it starts no program. It then renames those two files and reinstalls the official image. Each
step is idempotent, so the next rescue completes an interrupted one.
"""

from host_sim.common.errors import UserError
from host_sim.common.reporter import Prompter, Reporter
from host_sim.deploy import micropython_installer, pico_target
from host_sim.hardware.pico_models import PICO_MODELS, PicoModel
from host_sim.toolchain import uf2
from host_sim.transport import bootsel_drives, serial_ports
from host_sim.transport.raw_repl import PicoConnection

# Each replacement has the length of the original. In the image, "boot.py" is stored as the suffix
# of a longer name, such as "_boot.py", the frozen module that mounts the filesystem. Every
# occurrence is replaced, so that module still runs.
_NAME_REPLACEMENTS = {b"boot.py\0": b"sos1.py\0", b"main.py\0": b"sos2.py\0"}
_RENAMED_MODULE = "_sos1"


def build_idle_image(model: PicoModel, reporter: Reporter | None = None) -> bytes:
    """Return the pinned image for `model`, patched to run neither boot.py nor main.py."""
    image = micropython_installer.load_official_image(model, reporter)
    for old_name, new_name in _NAME_REPLACEMENTS.items():
        image = uf2.replace_bytes(image, old_name, new_name)
    return image


def has_idle_image(pico: PicoConnection) -> bool:
    return _RENAMED_MODULE in pico.exec("help('modules')").split()


def rescue_pico(
    port: str | None, model: PicoModel | None, prompter: Prompter, *, assume_yes: bool
) -> str:
    """Leave the Pico responding, with the official MicroPython. Return its --port selector."""
    if bootsel_drives.is_any_attached():
        drive = micropython_installer.wait_for_drive()
        model = micropython_installer.confirm_installation(
            drive, model, prompter, assume_yes=assume_yes
        )
        prompter.info("Installing a temporary MicroPython that starts no program.")
        serial_port = micropython_installer.install_image(
            build_idle_image(model, prompter), model, drive, port, prompter
        )
    else:
        serial_port = serial_ports.open_port(port)
    with PicoConnection(serial_port) as pico:
        if not has_idle_image(pico):
            prompter.info("This Pico responds, so it needs no rescue.")
            return pico.selector
        model = _detect_model(pico)
        official_image = micropython_installer.load_official_image(model, prompter)
        pico_target.back_up_files(["boot.py", "main.py"], pico, prompter)
        pico.enter_bootsel()
    prompter.info("Reinstalling the official MicroPython.")
    drive = micropython_installer.wait_for_drive(micropython_installer.RESTART_TIMEOUT_S)
    # Without a serial number, the Pico can be identified only as the newly listed port.
    port = pico.selector if pico.selector.startswith("id:") else port
    with micropython_installer.install_image(
        official_image, model, drive, port, prompter
    ) as serial_port:
        return serial_ports.find_port_selector(str(serial_port.port))


def _detect_model(pico: PicoConnection) -> PicoModel:
    """Return the model that the running image was built for, which sets the filesystem offset."""
    # Example: "Raspberry Pi Pico W with RP2040"
    machine = pico.eval("result = sys.implementation._machine")
    for model in PICO_MODELS.values():
        if model.chip in machine and model.has_radio == (" W " in machine):
            return model
    raise UserError(f"The board is a {machine}. --rescue supports only the four Pico models.")
