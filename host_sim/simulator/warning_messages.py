"""The text of each warning that a backend emits."""

from host_sim.backends.warnings import BackendWarning, WarningKind

_TEMPLATES = {
    WarningKind.PIN_NEVER_READ: (
        "The program never read GP{pin} in the second after it was {change}."
    ),
    WarningKind.SOFT_RESET: (
        "sys.exit() and machine.soft_reset() make a Pico start its program again. To stop "
        "permanently, let the program reach its end."
    ),
    WarningKind.INTERRUPT_CAUGHT: (
        "The program has caught Ctrl-C{location}, and is still running. A bare `except:` catches "
        "it, and `except Exception:` lets it through."
    ),
    WarningKind.UNDETECTABLE_PRESS: (
        "A button joined GP{pin} to {rail}, which the program is not set up to see. Its inputs "
        "are {inputs}."
    ),
    WarningKind.UNMEASURED_KNOB: (
        "A knob on GP{pin} was turned. The program measures {analog_pins}."
    ),
    WarningKind.ADC_UNCONNECTED: (
        "The program measures GP{pin}, where the board has no knob, so it reads 0."
    ),
    WarningKind.I2C_PART_ADDED: (
        "The program writes to an I2C part at {address:#04x}, so the simulator has put one there."
        " It takes any write and reads as zeros, and it is not shown."
    ),
    WarningKind.I2C_PART_MISSING: (
        "The simulator has nothing on its I2C bus at {address:#04x}. To put a part there, give a "
        "board file with part = {{ i2c = {address:#04x} }} under [parts]."
    ),
    WarningKind.SPI_SETTINGS: (
        "The MAX7219 is specified for SPI mode 0 (polarity=0, phase=0) at up to 10 MHz. This "
        "program's settings are outside that, though they often work."
    ),
    WarningKind.SECOND_CHAIN: (
        "The program drives a second chain, with {bus}. Only the first is shown."
    ),
    WarningKind.BUS_MISMATCH: (
        "The program drives a display with {bus}, but the board has {board_bus}."
    ),
    WarningKind.MODULE_COUNT_MISMATCH: (
        "The program writes to {modules}, but the board has {board_module_count}."
    ),
    WarningKind.DECODE_MODE: (
        "The program has switched on decode mode (register 9), which is for seven-segment digits."
        " This is an LED matrix, so each digit is a row of LEDs."
    ),
    WarningKind.WATCHDOG_RESET: "The watchdog was not fed in time, and reset the Pico.",
    WarningKind.PWM_DEINIT: (
        "PWM.deinit() only freezes GP{pin}, which can stay on. To turn it off, follow that with "
        "Pin({pin}, Pin.OUT, value=0)."
    ),
    WarningKind.IRQ_ON_SECOND_CORE: (
        "The program sets a pin handler from the second core. It works here, but on a Pico it may"
        " never be called. Set it from the first core, or try --emulate."
    ),
    WarningKind.NO_INTERNET: "The simulator has no internet, so the program's connections fail.",
    WarningKind.NO_INCOMING_CONNECTIONS: (
        "The program waits for network input, which the simulator never provides."
    ),
    WarningKind.DEFAULT_NETWORK_TIME: (
        "The network's time starts at 2026-01-01 12:00. To set it, pass --clock."
    ),
    WarningKind.HARD_IRQ_ALLOCATION: (
        "A hard handler cannot allocate memory, as creating a list, a float or a string does. "
        "Let it set a variable for the main loop to act on, or leave out hard=True."
    ),
    WarningKind.UNSTABLE_SORT: (
        "The program sorts items whose keys are equal. They keep their order here, but on a Pico "
        "they may not. --emulate shows what a Pico would do."
    ),
    WarningKind.UART_UNCONNECTED: (
        "The UART has nothing on its other end. It reads nothing, and what is written to it shows"
        " in the console."
    ),
    WarningKind.DHT_STUB: "The DHT sensor is a stub, which always reads 21 C and 45% humidity.",
    WarningKind.NEOPIXELS_HIDDEN: "The program's NeoPixels are not shown.",
    WarningKind.IMPLICIT_IMPORT: (
        "The program uses {name} without importing it, which fails from MicroPython 1.30. Add the"
        " line: import {name}"
    ),
}


def format_warning(warning: BackendWarning) -> str:
    return _TEMPLATES[warning.kind].format_map(warning.values)
