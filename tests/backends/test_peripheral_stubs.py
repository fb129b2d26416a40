"""Tests of stubs that the emulator cannot verify: Wi-Fi, sensors, the second core and timing."""

import pytest

TIMING_TEMPLATE = "start = time.ticks_ms()\n{}\nprint(time.ticks_ms() - start)"


@pytest.mark.parametrize(
    ("code", "expected_output"),
    [
        (
            "import dht\nsensor = dht.DHT22(Pin(15))\nprint(sensor.humidity())\n"
            + TIMING_TEMPLATE.format("sensor.measure()")
            + "\nprint(sensor.temperature() / 9, sensor.humidity())",
            "0.0 25 2.3333332 45.0",
        ),
        (
            "import neopixel\n" + TIMING_TEMPLATE.format("neopixel.NeoPixel(Pin(15), 100).write()"),
            "3",
        ),
        (TIMING_TEMPLATE.format("machine.UART(1, timeout=40, tx=Pin(20)).read()"), "40"),
        (TIMING_TEMPLATE.format("machine.lightsleep(30)"), "30"),
        (
            "import network\nradio = network.WLAN()\n"
            "print(radio.active(1), radio.active(), radio.active(0), radio.status())\n"
            "radio.connect()\nprint(radio.status(), radio.status('rssi'), radio.ipconfig('gw4'))\n"
            "radio.disconnect()\n"
            "print(radio.ifconfig()[0], len(radio.config('mac')), radio.config())",
            "True True False 0 3 -50 192.168.0.1 0.0.0.0 6 None",
        ),
        (
            "import socket\nprint(socket.getaddrinfo('1.2.3.4', 80)[0][-1][1])\n"
            "server = socket.socket()\nserver.setblocking(False)\n"
            "try: server.accept()\nexcept OSError as error: print(error.errno)",
            "80 11",
        ),
        (
            "import _thread\nlock = _thread.allocate_lock()\n"
            "with lock: print(lock.locked(), lock.acquire(0))\nprint(lock.locked())\n"
            "_thread.start_new_thread(_thread.exit, ())\ntime.sleep_ms(5)\n"
            "_thread.start_new_thread(lambda: [][0], ())",
            "True False False Unhandled exception in thread Traceback",
        ),
        (
            "import select\nport, poll = machine.UART(0), select.poll()\npoll.register(port)\n"
            "print(list(poll.ipoll(0))[0][1])\npoll.unregister(port)\nprint(poll.poll(0))",
            "4 []",
        ),
        (
            "import framebuf\ndisplay.blit((b'\\x80', 1, 1, framebuf.MONO_HLSB), 2, 0)\n"
            "print(display.pixel(2, 0), display.pixel(3, 0))",
            "1 0",
        ),
    ],
    ids=["dht", "neopixel", "uart", "sleep", "radio", "socket", "thread", "select", "blit"],
)
def test_peripheral_stub_prints_expected_output(boot_program, code, expected_output):
    with boot_program(code) as pico:
        pico.wait(0.2)
        assert " ".join(pico.console.split()).partition(" (most")[0] == expected_output


def test_stdin_reads_multibyte_characters_one_at_a_time(boot_program):
    with boot_program("import sys\nprint([sys.stdin.read(1) for _ in range(4)])") as pico:
        pico.type("aé€😀")
        assert pico.console.startswith("['a', 'é', '€', '😀']")


@pytest.mark.parametrize(
    "code", ["machine.lightsleep()", "SPI(0, bits=16)", "Pin(15, Pin.ALT, alt=Pin.ALT_PIO0)"]
)
def test_unsupported_feature_halts_program(boot_program, code):
    with pytest.raises(RuntimeError, match="does not model"):
        boot_program(code)


def test_pin_alt_mode_reconnects_pin_to_spi(boot_program):
    code = "Pin(3, Pin.OUT)\nPin(3, Pin.ALT, alt=Pin.ALT_SPI)\ndisplay.fill(1)\ndisplay.show()"
    with boot_program(code) as pico:
        assert pico.picture[0] == "########"


def test_adc_on_pin_without_knob_warns(boot_program, capsys):
    with boot_program("print(machine.ADC(27).read_u16())", board="pico") as pico:
        assert pico.console == "0\n"
        assert "has no knob" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("code", "expected_ms"),
    [
        ("SoftI2C(scl=Pin(17), sda=Pin(16), freq=9000).writeto(0x3C, bytes(9))", 10),
        ("SoftSPI(8000, sck=Pin(10), mosi=Pin(11), miso=Pin(12)).write(bytes(20))", 20),
        ("for _ in range(100): machine.PWM(15)", 2),
    ],
)
def test_bus_operation_advances_clock(boot_program, code, expected_ms):
    with boot_program(
        "from machine import SoftI2C, SoftSPI\n" + TIMING_TEMPLATE.format(code)
    ) as pico:
        pico.wait(0.1)
        assert int(pico.console) == pytest.approx(expected_ms + 0.5, abs=1)


def test_reset_advances_clock(boot_program):
    with boot_program("print('on')\ntime.sleep_ms(100)\nmachine.reset()") as pico:
        pico.wait(0.95)
        assert pico.console.count("on") == 5


def test_hard_irq_runs_immediately_when_program_drives_pin(boot_program):
    code = "fired, pin = [0], Pin(15, Pin.OUT)\ndef on_edge(_): fired[0] = 1\n"
    with boot_program(
        code + "pin.irq(on_edge, hard=True)\npin.on()\nfor _ in 1, 2: pass\nprint(fired)"
    ) as pico:
        assert pico.console == "[1]\n"


def test_pin_pull_keeps_output_mode_and_uart_claims_pins(boot_program):
    code = "for n in 4, 15: Pin(n, Pin.OUT, value=1)\nPin(15, pull=Pin.PULL_UP)\nmachine.UART(1)"
    with boot_program(code) as pico:
        assert pico.output(15).level == 1
        assert pico.output(4).level == 0


def test_framebuffer_rejects_zero_size(boot_program):
    code = "import framebuf\nfor size in (8, 0), (0, 8):\n"
    code += "    try: framebuf.FrameBuffer(bytearray(8), *size, 0)\n"
    with boot_program(code + "    except ValueError: print('no')") as pico:
        assert pico.console == "no\nno\n"


def test_font_is_not_mirrored(boot_program):
    with boot_program("display.text('L', 0, 0); display.show()") as pico:
        top_row, *_, bottom_row = [row for row in pico.picture if "#" in row]
        assert top_row.index("#") == bottom_row.index("#")
        assert top_row.count("#") < bottom_row.count("#")


def test_spi_write_readinto_sends_bytes(boot_program):
    code = "cs = Pin(5)\ncs(0); spi.write_readinto(bytes([10, 7]), bytearray(2)); cs(1)"
    with boot_program(code) as pico:
        pico.wait(0.1)
        assert pico.brightness == 7


def test_pwm_without_frequency_leaves_pin_low(boot_program):
    with boot_program("machine.PWM(Pin(15), invert=1)") as pico:
        assert pico.output(15).level == 0


def test_uart_write_takes_ten_bit_times_per_byte(boot_program):
    with boot_program(TIMING_TEMPLATE.format("machine.UART(1, 9600).write(' ' * 48)")) as pico:
        pico.wait(0.2)
        assert pico.console.split() == ["50"]
