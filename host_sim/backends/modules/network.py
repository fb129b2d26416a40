"""Network stubs. WLAN connects to any network immediately, and only NTP is reachable."""

from typing import Any, NoReturn

from host_sim.backends.modules.errno import create_os_error
from host_sim.backends.runtime.processor import Processor
from host_sim.backends.runtime.unsupported import (
    UnsupportedFeature,
    create_unsupported_stubs,
    ignore_call,
)
from host_sim.backends.warnings import WarningHandler, WarningKind

_DEFAULT_CLOCK_S = 1_767_268_800  # 2026-01-01 12:00; fixed, so that runs are reproducible
_IFCONFIG = "192.168.0.2", "255.255.255.0", "192.168.0.1", "192.168.0.1"
_RSSI_DBM = -50
_STATUS_CODES = {
    "CONNECT_FAIL": -1,
    "NO_AP_FOUND": -2,
    "WRONG_PASSWORD": -3,
    "IDLE": 0,
    "CONNECTING": 1,
    "GOT_IP": 3,
}


def create_modules(
    processor: Processor, warn: WarningHandler, clock_s: int | None
) -> dict[str, dict[str, Any]]:
    active_interfaces: set[int] = set()
    connected_interfaces: set[int] = set()

    class WLAN:
        IF_STA, IF_AP, PM_NONE = 0, 1, 0x10

        def __init__(self, interface: int = 0) -> None:
            self._id = interface

        def active(self, *args: object) -> bool:
            if args and args[0]:
                active_interfaces.add(self._id)
            elif args:
                active_interfaces.discard(self._id)
            return self._id in active_interfaces

        def connect(self, *_: Any, **__: Any) -> None:
            connected_interfaces.add(self._id)

        def disconnect(self) -> None:
            connected_interfaces.discard(self._id)

        def isconnected(self) -> bool:
            return self._id in (
                active_interfaces if self._id == self.IF_AP else connected_interfaces
            )

        def status(self, *keys: str) -> int:
            if keys:  # "rssi"
                return _RSSI_DBM
            return _STATUS_CODES["GOT_IP" if self.isconnected() else "IDLE"]

        def ifconfig(self, *_: Any) -> tuple[str, ...]:
            return _IFCONFIG if self.isconnected() else ("0.0.0.0",) * 4

        def ipconfig(self, *keys: str, **_: Any) -> object:
            address, mask, gateway, _dns = self.ifconfig()
            settings = {"addr4": (address, mask), "gw4": gateway}
            return settings.get(keys[0]) if keys else None

        def config(self, *keys: str, **_: Any) -> object:
            if not keys:  # called as a setter
                return None
            return bytes(6) if keys[0] == "mac" else ""

        def scan(self) -> list[object]:
            return []

        deinit = disconnect

    def raise_unreachable(*_: Any, **__: Any) -> NoReturn:
        warn(WarningKind.NO_INTERNET)
        processor.sleep(100_000)
        raise create_os_error("EHOSTUNREACH")

    def getaddrinfo(host: str, port: int, *_: Any) -> list[tuple[Any, ...]]:
        if not host.replace(".", "").isdigit():
            raise_unreachable()
        return [(2, 1, 0, "", (host, port))]

    class socket:  # noqa: N801
        _timeout_s: float | None = None
        __init__ = bind = listen = setsockopt = close = ignore_call
        connect = send = sendall = sendto = write = raise_unreachable

        def settimeout(self, seconds: float | None) -> None:
            self._timeout_s = seconds

        def setblocking(self, blocking: bool) -> None:  # noqa: FBT001
            self._timeout_s = None if blocking else 0

        def accept(self, *_: Any) -> NoReturn:
            warn(WarningKind.NO_INCOMING_CONNECTIONS)
            while self._timeout_s is None:
                processor.sleep(1e9)
            processor.sleep(1e6 * float(self._timeout_s))
            raise create_os_error("ETIMEDOUT" if self._timeout_s else "EAGAIN")

        recv = recvfrom = read = readline = accept

    def time() -> int:
        if clock_s is None:
            warn(WarningKind.DEFAULT_NETWORK_TIME)
        start_s = _DEFAULT_CLOCK_S if clock_s is None else clock_s
        return start_s + int(processor.now_us) // 10**6  # now_us continues across resets

    socket_constants = {
        "AF_INET": 2,
        "SOCK_STREAM": 1,
        "SOCK_DGRAM": 2,
        "SOL_SOCKET": 1,
        "SO_REUSEADDR": 4,
    }
    return {
        "network": {f"STAT_{name}": value for name, value in _STATUS_CODES.items()}
        | {
            "WLAN": WLAN,
            "STA_IF": 0,
            "AP_IF": 1,
            "country": ignore_call,
            "hostname": ignore_call,
        },
        "ntptime": {
            "host": "pool.ntp.org",
            "timeout": 1,
            "time": time,
            "settime": lambda: processor.set_time_s(time()),
        },
        "requests": dict.fromkeys(
            ("delete", "get", "head", "post", "put", "request"), raise_unreachable
        ),
        "rp2": create_unsupported_stubs("rp2", "DMA Flash PIO StateMachine asm_pio_encode")
        | {"asm_pio": lambda **_: lambda program: UnsupportedFeature("rp2.asm_pio")}
        | {"country": ignore_call, "bootsel_button": lambda: 0},
        "socket": socket_constants | {"socket": socket, "getaddrinfo": getaddrinfo},
    }
