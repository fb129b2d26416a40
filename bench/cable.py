"""A USB cable for the emulated Pico: a loopback socket that real mpremote can open."""

import select
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from host_sim.backends.emulated_pico import EmulatedPico


@contextmanager
def serve_serial_port(
    pico: EmulatedPico, should_disconnect: Callable[[bytearray], bool] | None = None
) -> Iterator[str]:
    """Run `pico` in a thread, and yield its port.

    `should_disconnect` gets all that the host has sent, and returns True to end the connection.
    """
    server = socket.create_server(("127.0.0.1", 0))
    server.settimeout(0)
    done, sent = threading.Event(), bytearray()
    clients: list[socket.socket] = []
    reconnect_ms = 0.0
    log_serial, reset_usb = pico.on_serial, pico.mcu.usb_ctrl.on_reset

    def send_to_host(data: bytes) -> None:
        log_serial(data)
        for client in clients:
            with suppress(OSError):
                client.sendall(data)

    def disconnect_usb() -> None:
        """Close the port and discard the data in transit, as a reset of a Pico does."""
        nonlocal reconnect_ms
        reconnect_ms = pico.now_ms + 300  # the host's USB enumeration time
        if reset_usb:
            reset_usb()
        pico.power_off()
        while clients:
            clients.pop().close()

    def forward_serial_data() -> None:
        while not done.is_set() and not (should_disconnect and should_disconnect(sent)):
            if pico.now_ms < reconnect_ms:
                pico.run(10)
                continue
            if not clients and pico.mcu.core.waiting:  # leave the processor to mpremote's start
                select.select([server], [], [], 0.002)
            with suppress(BlockingIOError):
                clients.append(server.accept()[0])
                clients[-1].settimeout(0)
                clients[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for client in list(clients):
                try:
                    data = client.recv(4096)
                except BlockingIOError:
                    continue
                except OSError:
                    data = b""
                sent.extend(data)
                pico.send_bytes(data)
                if not data:
                    clients.remove(client)
                    client.close()
            pico.run(1)
        for connection in (server, *clients):
            connection.close()

    pico.on_serial, pico.mcu.usb_ctrl.on_reset = send_to_host, disconnect_usb
    thread = threading.Thread(target=forward_serial_data)
    port = f"socket://127.0.0.1:{server.getsockname()[1]}"
    thread.start()
    try:
        yield port
    finally:
        done.set()
        thread.join()
        pico.on_serial, pico.mcu.usb_ctrl.on_reset = log_serial, reset_usb
