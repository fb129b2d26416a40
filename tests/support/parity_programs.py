"""Programs that must behave identically on the virtual Pico and on the emulated Pico.

`PARITY_PROGRAM` needs two FC-16 modules, and a button on GP9 that is pressed from 200 to 250 ms
after it prints "go".
"""

_PREAMBLE = """
import framebuf, gc, machine, micropython, os, sys, time, utime
from machine import ADC, SPI, Pin, SoftSPI, Timer
from max7219 import Matrix8x8
time.sleep_ms(300)
spi, cs = SPI(0, sck=Pin(2), mosi=Pin(3)), Pin(5, Pin.OUT)
display = Matrix8x8(spi, cs, 2)
display.show()
def show():
    display.show()
    time.sleep_ms(5)
def print_result(code):
    try:
        print(code, "returns", eval(code))
    except Exception as error:
        kind = OSError if isinstance(error, OSError) else type(error)
        print(code, "raises", kind.__name__, error)
"""

_DRAWING_CODE = """
import array, math
display.brightness(7)
display.rect(1, 1, 9, 5, 1)
show()
display.ellipse(11, 4, 4, 3, 1, True, 0b1011)
show()
display.scroll(-2, 1)
show()
display.fill(0)
display.poly(1, 0, array.array("h", [0, 0, 13, 2, 5, 7]), 1, True)
show()
display.fill(0)
for x in range(16):
    display.pixel(x, int(4 + 3 * math.sin(x)), 1)
show()
"""

_SPI_CODE = """
def write_row(send, digit, left, right):
    cs.off()
    send(bytearray([digit, left, digit, right << 4]))
    cs.on()
    time.sleep(0.005)
write_row(spi.write, 3, 0xF0, 0x5A)
write_row(SPI(0, 20_000_000, polarity=1, phase=0).write, 1, 0x81, 1)
write_row(SoftSPI(100_000, sck=Pin(2), mosi=Pin(3), miso=Pin(4)).write, 8, 0x18, 2)
clk, din = Pin(2, Pin.OUT), Pin(3, Pin.OUT)
def bit_bang(data):
    for byte in data:
        for bit in range(7, -1, -1):
            din.value(byte >> bit & 1)
            clk.toggle()
            clk.toggle()
write_row(bit_bang, 5, 0xAA, 3)
SPI(0, sck=Pin(2), mosi=Pin(3))
"""

_INTERRUPT_CODE = """
ticks = 0
def on_timer(timer):
    global ticks
    ticks += 1
    display.pixel(ticks, 6, not display.pixel(ticks, 6))
    display.show()
    if ticks == 3:
        timer.deinit()
def on_edge(pin):
    micropython.schedule(print, pin.value())
Timer(period=40, callback=on_timer)
Timer(mode=Timer.ONE_SHOT, freq=10, callback=lambda timer: print("once", ticks))
button = Pin(9, Pin.IN, Pin.PULL_UP)
button.irq(on_edge, hard=True)
print("go")
start = utime.ticks_ms()
while button.value():
    machine.idle()
print("pressed after", (time.ticks_diff(time.ticks_ms(), start) + 50) // 100)
time.sleep_ms(100)
"""

_VIPER_CODE = """
@micropython.viper
def scramble(target: ptr8, count: int) -> int:
    for index in range(count):
        target[index] = index * 57
    return target[count - 1]
@micropython.native
def copy(data):
    display.blit(framebuf.FrameBuffer(data, 16, 8, framebuf.MONO_HMSB), 0, 0)
SIZE = const(16)
data = bytearray(SIZE)
print(scramble(data, 16))
copy(data)
show()
"""

_FILESYSTEM_CODE = """
import json
os.mkdir("data")
with open("data/a.json", "w") as file:
    json.dump([1, "b"], file)
with open("/data/a.json", "ab") as file:
    file.write(b" ")
os.rename("data/a.json", "data/b.json")
os.chdir("data")
print(os.getcwd(), os.listdir(), os.stat("b.json")[6], json.load(open("b.json")))
os.chdir("/")
"""

_EDGE_CASE_EXPRESSIONS = [
    "open('nothing')",
    "open('no/directory', 'w')",
    "os.mkdir('main.py')",
    "os.remove('data')",
    "Pin(30)",
    "Pin('X5')",
    "Pin('LED') is Pin(25)",
    "Pin(7, Pin.OUT, value=1)",
    "Pin(7).value(1, 2)",
    "SPI(2)",
    "SPI(1, sck=Pin(2))",
    "SPI(0, mosi=Pin(2))",
    "SPI(1, firstbit=SPI.LSB)",
    "SoftSPI(sck=Pin(6), mosi=Pin(7))",
    "spi.write([1])",
    "ADC(Pin(3))",
    "Timer(0)",
    "time.sleep_ms(1.5)",
    "time.ticks_add(0, 2**29)",
    "time.ticks_diff(3, 2**30 - 2)",
    "time.localtime(1700000000)",
    "time.mktime((2024, 2, 29, 1, 2, 3, 0, 0))",
    "__import__('random').getrandbits(33)",
    "__import__('typing')",
    "__import__('ustruct').pack('>H', 258)",
    "framebuf.FrameBuffer(bytearray(7), 8, 8, framebuf.MONO_HLSB)",
    "bytearray([256, -1])",
    "sys.path",
]

PARITY_PROGRAM = "".join(
    [_PREAMBLE, _DRAWING_CODE, _SPI_CODE, _INTERRUPT_CODE, _VIPER_CODE, _FILESYSTEM_CODE]
    + [f"print_result({code!r})\n" for code in _EDGE_CASE_EXPRESSIONS]
    + ["def last():\n    raise ValueError('the end')\nlast()\n"]
)

# Uses non-default pins for three modules, a button, a knob, a digital output and a PWM output.
PARTS_PROGRAM = """
import time
from machine import ADC, PWM, SPI, Pin
from max7219 import Matrix8x8
time.sleep_ms(300)
display = Matrix8x8(SPI(0), Pin(17, Pin.OUT), 3)
button, knob, pulse = Pin(10, Pin.IN, Pin.PULL_DOWN), ADC(27), Pin(14, Pin.OUT)
tone = PWM(Pin(15))
tone.duty_u16(0)
while True:
    display.fill(0)
    display.hline(0, 0, knob.read_u16() * 24 // 65536, 1)
    display.show()
    print("go", knob.read_u16())
    while not button.value(): time.sleep_ms(5)
    pulse.on(); pulse.off()
    tone.init(freq=200 + knob.read_u16() // 100, duty_u16=16384)
    while button.value(): time.sleep_ms(5)
    tone.duty_u16(0)
"""

# Each statement, and the exception that it raises on a Pico, or "ok".
BUILTIN_CASES = [
    ("'7'.zfill(2)", "AttributeError"),
    ("str.title('a')", "AttributeError"),
    ("(5).bit_length()", "AttributeError"),
    ("(1.5).is_integer()", "AttributeError"),
    ("bytearray(1).pop()", "AttributeError"),
    ("array.array('b', [1]).pop()", "AttributeError"),
    ("array.array('f').typecode", "AttributeError"),
    ("getattr('a', 'ljust')", "AttributeError"),
    ("collections.namedtuple('P', 'x')(1)._replace(x=2)", "AttributeError"),
    ("collections.OrderedDict(a=1).move_to_end('a')", "AttributeError"),
    ("function.count = 0", "AttributeError"),
    ("setattr(function, 'count', 0)", "AttributeError"),
    ("Text('a').ljust(2)", "AttributeError"),
    ("assert Text('a').zfill(width=2) == 2", "ok"),
    ("assert collections.namedtuple('P', 'title')(1).title == 1", "ok"),
    ("'a,b'.split(',', maxsplit=1)", "TypeError"),
    ("[].append(**{'a': 1})", "TypeError"),
    ("round(1.25, ndigits=1)", "TypeError"),
    ("int('7', base=8)", "TypeError"),
    ("int.from_bytes(b'a', byteorder='big')", "TypeError"),
    ("pow(2, exp=2)", "TypeError"),
    ("property(fget=function)", "TypeError"),
    ("str(b'a', encoding='utf8')", "NotImplementedError"),
    ("round(1.25, **{}), sorted([], reverse=True), enumerate([], start=1), dict(a=1)", "ok"),
    ("list(reversed({1: 2}))", "KeyError"),
    ("json.dumps([1, 2], separators=())", "ValueError"),
    ("json.dumps([1, 2], separators=',:')", "TypeError"),
    ("json.dumps([1, 2], separators=(1, 2))", "TypeError"),
    ("bytearray(20_000), [0] * 5000", "ok"),  # before the cases that leave the heap full
    ("bytearray(1_000_000)", "MemoryError"),
    ("bytes(300_000)", "MemoryError"),
    ("[0] * 100_000", "MemoryError"),
    ("500_000 * 'x'", "MemoryError"),
    ("items = [0]; items *= 100_000", "MemoryError"),
    ("items = [0]; alias = items; items *= 2; assert alias == [0]", "ok"),
    ("text = 'x' * 60_000; text += text; text += text", "MemoryError"),
    ("Text.log = 'x' * 60_000; Text.log += Text.log; Text.log += Text.log", "MemoryError"),
    ("items = []; items.extend(range(70_000))", "MemoryError"),
    ("'a'.center(1_000_000)", "MemoryError"),
    ("dict.fromkeys(range(40_000))", "MemoryError"),
    ("(lambda set: set(1_000_000))(abs)", "ok"),
    ("list(range(100_000))", "MemoryError"),
    ("[0 for _ in range(70_000)]", "MemoryError"),
]


def format_builtin_program(statements):
    """Return a program that prints the outcome of each of `statements`."""
    program = "import array, collections, json\ndef function(): pass\n"
    program += "class Text(str):\n    def zfill(self, width): return width\n"
    for statement in statements:
        program += f"try:\n    {statement}\n    print('ok')\n"
        program += "except Exception as error:\n    print(type(error).__name__)\n"
    return program
