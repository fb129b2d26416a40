"""The four Pico models, and the official MicroPython image pinned for each."""

from dataclasses import dataclass
from enum import StrEnum

# The output of `help("modules")`, plus the legacy u-prefixed aliases.
_BASE_MODULES = """
    __main__ _asyncio _boot _boot_fat _onewire _rp2 _thread array asyncio binascii builtins cmath
    collections cryptolib deflate dht ds18x20 errno framebuf gc hashlib heapq io json machine math
    micropython neopixel onewire os platform random re rp2 select struct sys time uasyncio uctypes
    vfs uarray ubinascii ucollections ucryptolib uerrno uhashlib uheapq uio ujson umachine uos
    uplatform urandom ure uselect ustruct usys utime
"""
_RADIO_MODULES = """
    _webrepl aioble bluetooth lwip mip network ntptime requests socket ssl tls urequests webrepl
    webrepl_setup websocket ubluetooth usocket uwebsocket
"""


class Chip(StrEnum):
    RP2040 = "RP2040"
    RP2350 = "RP2350"


@dataclass(frozen=True)
class PicoModel:
    key: str  # the value of --model
    name: str
    chip: Chip
    has_radio: bool
    image_name: str
    sha256: str

    @property
    def modules(self) -> list[str]:
        """The names of the modules built into the model's image."""
        return _BASE_MODULES.split() + (_RADIO_MODULES.split() if self.has_radio else [])


PICO = PicoModel(
    key="pico",
    name="Pico",
    chip=Chip.RP2040,
    has_radio=False,
    image_name="RPI_PICO-20260824-v1.29.0.uf2",
    sha256="e1160e602e277d85920adb5fe741435edccba9ba6ecadc85fdab75252eeff4e9",
)
# 1.26.1 is the newest image for the Pico W on which the game has been booted.
PICO_W = PicoModel(
    key="pico-w",
    name="Pico W",
    chip=Chip.RP2040,
    has_radio=True,
    image_name="RPI_PICO_W-20250911-v1.26.1.uf2",
    sha256="710eac1ba5dc10e2cbdf9e070d5b7c662962a57b0ebc4bb0202c87b40413ed85",
)
# The Pico 2 models stay on these images. MicroPython 1.29 is built with pico-sdk 2.3.0, in which
# a sleep can hang on the RP2350 (pico-sdk issue 3078).
PICO_2 = PicoModel(
    key="pico2",
    name="Pico 2",
    chip=Chip.RP2350,
    has_radio=False,
    image_name="RPI_PICO2-20250415-v1.25.0.uf2",
    sha256="c557a32170bda75404f65a7376d9dce42b74c3c1c847b008065dceb532cd4699",
)
PICO_2_W = PicoModel(
    key="pico2-w",
    name="Pico 2 W",
    chip=Chip.RP2350,
    has_radio=True,
    image_name="RPI_PICO2_W-20250911-v1.26.1.uf2",
    sha256="ac3f6cc13ebeb07d1e7d27f3d3d61d8ff47bef3d636d41722087a5e72f809647",
)
PICO_MODELS = {model.key: model for model in (PICO, PICO_W, PICO_2, PICO_2_W)}
