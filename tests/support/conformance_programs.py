"""Small programs that must print the same on the virtual Pico and on real MicroPython."""

import random
from enum import Enum, auto
from typing import NamedTuple


class Reference(Enum):
    """The runtime with which the virtual Pico is compared."""

    EMULATOR = auto()  # a Pico with MicroPython 1.29; the code needs CONFORMANCE_PREAMBLE
    UNIX_PORT = auto()


class ConformanceProgram(NamedTuple):
    reference: Reference
    code: str
    expected_output: str | None = None  # recorded for the emulator, which `make test` does not run


CONFORMANCE_PREAMBLE = """
import array, asyncio, binascii, collections, errno, framebuf, hashlib, json, machine, os, re, time
def get_error_name(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        return type(error).__name__
async def print_after(word, ms=0):
    await asyncio.sleep_ms(ms)
    print(word)
    return word
loop = asyncio.new_event_loop()
"""

_ASYNCIO_CASES = {
    "sleep accepts fractional seconds": (
        """
async def main():
    start = time.ticks_ms()
    await asyncio.sleep(0.5)
    print((time.ticks_ms() - start + 50) // 100)
asyncio.run(main())
""",
        "5",
    ),
    "coroutines use float32": (
        """
async def main():
    await print_after(1 / 3)
asyncio.run(main())
""",
        "0.33333334",
    ),
    "stop ends run_forever and tasks can resume": (
        """
async def main():
    loop.stop()
    await print_after("later", 20)
loop.create_task(main())
loop.run_forever()
print("stopped")
asyncio.run(print_after("again", 40))
""",
        "stopped later again",
    ),
    "cancelled task leaves lock queue": (
        """
async def use(lock, name):
    async with lock:
        await print_after(name)
async def main():
    lock = asyncio.Lock()
    await lock.acquire()
    a, b, c, d = [asyncio.create_task(use(lock, name)) for name in "abcd"]
    await asyncio.sleep(0)
    b.cancel()
    lock.release()
    a.cancel()
    await asyncio.sleep_ms(20)
    print(lock.locked())
asyncio.run(main())
""",
        "c d False",
    ),
    "cancelled task keeps run queue position": (
        """
async def wait(name):
    try:
        await print_after(name)
    except asyncio.CancelledError:
        print(name, "cancelled")
async def main():
    first, second = asyncio.create_task(wait("a")), asyncio.create_task(wait("b"))
    await asyncio.sleep(0)
    first.cancel()
    await second
asyncio.run(main())
""",
        "a cancelled b",
    ),
    "sleep is not a coroutine": (
        """
async def main():
    try:
        await asyncio.gather(asyncio.sleep(0), asyncio.sleep(0))
    except TypeError as error:
        print(error)
asyncio.run(main())
""",
        "coroutine expected",
    ),
    "wait_for accepts timeout keyword": (
        """
async def main():
    await asyncio.wait_for(print_after("quick"), timeout=1)
    try:
        await asyncio.wait_for_ms(print_after("slow", 40), timeout=10)
    except asyncio.TimeoutError:
        await print_after("late", 50)
asyncio.run(main())
""",
        "quick late",
    ),
    "gather propagates first error without cancelling other tasks": (
        """
async def fail():
    raise KeyError
async def main():
    other = asyncio.create_task(print_after("other", 10))
    try:
        await asyncio.gather(other, fail())
    except KeyError:
        print("failed", other.done())
    print(await asyncio.gather(other, print_after("last", 20)))
asyncio.run(main())
""",
        "failed False other last ['other', 'last']",
    ),
    "unretrieved task exception reaches handler": (
        """
async def fail(number):
    raise KeyError(number)
async def main():
    loop.set_exception_handler(lambda loop, context: print("lost", context["exception"].args[0]))
    asyncio.create_task(fail(1))
    try:
        await asyncio.create_task(fail(2))
    except KeyError:
        await print_after("caught", 10)
    loop.set_exception_handler(None)
asyncio.run(main())
""",
        "lost 1 caught",
    ),
    "run waits for event set by timer": (
        """
event = asyncio.Event()
timer = machine.Timer(period=20, mode=machine.Timer.ONE_SHOT, callback=lambda _: event.set())
print(asyncio.run(event.wait()), get_error_name(asyncio.current_task))
""",
        "True RuntimeError",
    ),
}

_MODULE_CASES = {
    "viper pointer reads last complete item": (
        """
@micropython.viper
def last(items: ptr16) -> int:
    return items[1]
print(last(bytearray([0, 0, 1, 1, 9])))
""",
        "257",
    ),
    "re lacks counted repetition and word boundaries": (
        r"""
print(re.match(r"\d{2}", "42"), re.match(r"\d{2}", "4{2}").group(0))
print(re.search(r"\bcat", "a cat"), re.search(r"\bcat", "bobcat").span())
print(re.match("a$", "a\n"), bool(re.match("a.", "a\n")), re.compile("a", 2).match("A"))
""",
        "None 4{2} None (2, 6) None True None",
    ),
    "re rejects unsupported patterns": (
        """
for pattern in "(?P<n>a)", "(?=a)", "a**", "[a", "a)", "(a", "a" * 63 + "|b", "a" * 62 + "|b":
    print(get_error_name(re.compile, pattern))
""",
        "ValueError " * 7 + "None",
    ),
    "re finds, splits and replaces": (
        r"""
match_result = re.search(r"(?:x|y)([^\s,]+?)(z)?,", "é y1-2, 3")
print(match_result.groups(), match_result.span(1), match_result.start(2),
      get_error_name(match_result.group, 3))
print(re.compile("[,;] *").split("a, b;c;d", 2), re.compile("x*").split("axb"))
print(re.sub(r"(\w)=(\d)", r"\2\\\g<1>", "a=1,b=2,c=3", 2), re.sub(b"[a-c]", lambda m: b"-", b"bd"))
""",
        r"('1-2', None) (3, 6) -1 IndexError ['a', 'b', 'c;d'] ['axb'] 1\a,2\b,c=3 b'-d'",
    ),
    "deque requires maxlen and lacks clear": (
        """
queue = collections.deque([1, 2, 3], 3)
queue.append(4)
queue.appendleft(5)
print(list(queue), queue.pop(), queue.popleft(), queue[0], len(queue), hasattr(queue, "clear"))
print(get_error_name(collections.deque), get_error_name(collections.deque([1], 1, 1).append, 2))
""",
        "[5, 2, 3] 3 5 2 1 False TypeError IndexError",
    ),
    "hashlib and binascii accept str": (
        """
digest = hashlib.sha256("ab")
digest.update(b"c")
print(binascii.hexlify(digest.digest()[:4], ":"), get_error_name(digest.digest))
print(hasattr(digest, "hexdigest"), binascii.hexlify("5"), binascii.crc32("a"))
print(binascii.b2a_base64("a", newline=False), get_error_name(binascii.unhexlify, "zz"))
""",
        "b'ba:78:16:bf' ValueError False b'35' 3904355907 b'YQ==' ValueError",
    ),
    "json ignores missing and extra separators": (
        r"""
print(json.loads('{"n" [1 2.5,-3, true null "\\u0041\\"]",],}'))
errors = [get_error_name(json.loads, text) for text in ("NaN", "[1] 2", '"a', "]")]
print(errors == ["ValueError"] * 4)
""",
        """{'n': [1, 2.5, -3, True, None, 'A"]']} True""",
    ),
    "errno values match rp2": (
        """
try:
    open("nothing")
except OSError as error:
    print(error.args, error.errno, error)
print(errno.ETIMEDOUT, errno.EAGAIN, errno.errorcode[113], OSError(errno.EIO).errno, OSError(39))
""",
        "(2,) 2 [Errno 2] ENOENT 110 11 EHOSTUNREACH 5 39",
    ),
    "uname returns named tuple": (
        "print(os.uname()[0], os.uname().release, len(os.uname()))",
        "rp2 1.29.0 5",
    ),
    "framebuf supports greyscale and RGB formats": (
        """
for layout in framebuf.GS2_HMSB, framebuf.GS4_HMSB, framebuf.GS8, framebuf.RGB565:
    data = bytearray(4)
    frame = framebuf.FrameBuffer(data, 2, 1, layout)
    frame.pixel(1, 0, 0x1236)
    print(data.hex(), frame.pixel(1, 0))
""",
        "08000000 2 06000000 6 00360000 54 00003612 4662",
    ),
    "RTC field order matches rp2": (
        """
machine.RTC().datetime((2031, 5, 7, 0, 13, 24, 35, 0))
print(machine.RTC().datetime(), time.localtime())
""",
        "(2031, 5, 7, 2, 13, 24, 35, 0) (2031, 5, 7, 13, 24, 35, 2, 127)",
    ),
    "only list supports slice step": (
        """
for items in "abc", b"abc", (1, 2), bytearray(2), [1, 2, 3]:
    print(get_error_name(lambda: print(items[::-1])))
print("abc"[1::1], f"{[1, 2, 3][:2:2]!s:>{2 + 2}}")
""",
        "NotImplementedError " * 4 + "[3, 2, 1] None bc [1]",
    ),
    "bytearray and array lack list methods": (
        "print(hasattr(bytearray(1), 'pop'), hasattr(array.array('b'), 'index'), array.array('b'))",
        "False False array('b')",
    ),
    "freq rejects unattainable frequencies": (
        """
print(get_error_name(machine.freq, 160), get_error_name(machine.freq, 123_456_000), machine.freq())
machine.freq(133_000_000)
print(machine.freq())
machine.freq(125_000_000)
""",
        "ValueError ValueError 125000000 133000000",
    ),
    "NeoPixel stores GRB order": (
        """
import neopixel
pixels = neopixel.NeoPixel(machine.Pin(16), 2)
pixels.fill((1, 2, 3))
pixels[1] = 256, 5, 6
print(pixels.buf.hex(), list(pixels), get_error_name(neopixel.NeoPixel, 16, 2))
""",
        "020103050006 [(1, 2, 3), (0, 5, 6)] AttributeError",
    ),
    "peripherals reject attribute assignment unless subclassed": (
        """
def light(part): part.value = 1
class Lamp(machine.Pin): pass
parts = machine.Pin(16), machine.PWM(machine.Pin(17)), machine.ADC(26), machine.Timer(), Lamp(18)
print(*[get_error_name(light, part) for part in parts])
""",
        "AttributeError AttributeError AttributeError AttributeError None",
    ),
    "slice with step cannot be assigned or deleted": (
        """
def delete(items): del items[::2]
def replace(items, step): items[::step] = [0]
print(get_error_name(delete, [1, 2]), get_error_name(replace, [1, 2], 2),
      get_error_name(replace, [1, 2], 1))
""",
        "NotImplementedError NotImplementedError None",
    ),
    "unsupported syntax fails to compile": (
        r"""
print(get_error_name(exec, "match 1:\n case 1: pass"), get_error_name(exec, "n = 5\nN = const(n)"))
print(get_error_name(exec, "@micropython.viper\ndef f() -> int: return 'a'"))
""",
        "SyntaxError SyntaxError ViperTypeError",
    ),
}

_FLOAT_CASES = {
    "sum of ten tenths reaches 1": (
        """
total = step_count = 0
while total < 1:
    total += 0.1
    step_count += 1
print(step_count, total, 0.1 + 0.2)
""",
        "10 1.0000001 0.3",
    ),
    "large int is rounded and compared as float32": (
        """
now = 1700000001
print(now + 0.5, now + 0.5 - now, now < now + 0.5, now == now + 0.5, float(16777217) == 16777216)
""",
        "1700000000.0 0.0 False True True",
    ),
    "int division and power return float32": (
        """
third, half = 1, 2
third /= 3
half **= -1
print(third, half, 2 / 3, 3 ** -1, pow(3, -1), 2 ** 3, 10 / 5, divmod(1, 0.3), -third, abs(-third))
""",
        "0.33333334 0.5 0.6666667 0.33333334 0.33333334 8 2.0 "
        "(3.0, 0.0999999632) -0.33333334 0.33333334",
    ),
    "operator overloads receive unconverted operand": (
        """
class Odd:
    def __truediv__(self, other):
        return type(other) is int
    def __itruediv__(self, other):
        return "MicroPython never calls this"
    def __pow__(self, other):
        return type(other) is int
indexes, items = iter([1, 0]), [Odd(), 1]
items[next(indexes)] /= 3
items[next(indexes)] /= 3
Odd.size = 3
Odd.size **= -1
print(Odd() / 2, Odd() ** 2, items, Odd.size)
""",
        "True True [True, 0.33333334] 0.33333334",
    ),
    "float repr round-trips": (
        """
x = 1 / 3
print([x], (x,), str(x), "%s" % x, f"{x}", "{:9}".format(x), f"{x:.2f}", json.dumps({"x": [x]}))
print(1e7, 1234567.0, 1e-5, 1e38 * 10, round(2.675, 2), round(2.5), type(x), type(x) is float)
""",
        "[0.33333334] (0.33333334,) 0.33333334 0.33333334 0.33333334 0.333333 0.33 "
        '{"x": [0.33333334]} '
        "10000000.0 1234567.0 1e-05 inf 2.68 2 <class 'float'> True",
    ),
    "last float digit matches rp2": (
        "print(3.14159265, 1e10 / 3, '%.1f' % 0.25, 1e15, 1e16, 5.7769568e-09, float('835059.1'))",
        "3.1415928 3333333200.0 0.2 1000000000000000.0 1e+16 5.7769568e-09 835059.1",
    ),
    "modules return float32": (
        """
import math, random, struct
print(math.pi, math.sqrt(2), math.modf(1.1), json.loads("0.1") * 3, float("0.1") * 3)
print(struct.unpack("f", struct.pack("f", 0.1)), list(array.array("f", [0.1])))
print(array.array("f", [0.1])[0], len(str(random.random())) < 13)
""",
        "3.1415928 1.4142135 (0.100000024, 1.0) 0.3 0.3 (0.1,) [0.1] 0.1 True",
    ),
    "user class receives int divisor": (
        """
class Share:
    def __truediv__(self, parts): return 7 // parts
print(Share() / 2)
""",
        "3",
    ),
}

_MACHINE_CASES = {
    "pins keep their mode, pull and level": (
        """
Pin = machine.Pin
pin = Pin(14, Pin.IN, Pin.PULL_UP)
print(pin(), Pin(14, Pin.IN, Pin.PULL_DOWN)(), Pin(15, Pin.OUT, value=1)(), Pin(15))
print(Pin(14, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1)(), Pin(14, Pin.IN, Pin.PULL_UP))
lamp = machine.Signal(Pin(15), invert=True)
lamp.on()
print(lamp(), Pin(15)(), get_error_name(Pin, 30), get_error_name(Pin, "X5"),
      get_error_name(pin, 1, 2))
irq = pin.irq(None, Pin.IRQ_FALLING)
print(irq.trigger(Pin.IRQ_RISING), irq.trigger())
""",
        "1 0 1 Pin(GPIO15, mode=OUT) 1 Pin(GPIO14, mode=IN, pull=PULL_UP) "
        "1 0 ValueError ValueError TypeError 4 8",
    ),
    "out-of-range hardware arguments raise": (
        """
print(get_error_name(machine.Timer, 0), get_error_name(machine.SPI, 2),
      get_error_name(machine.UART, 2))
print(get_error_name(machine.WDT, 1), get_error_name(machine.WDT, 0, 8389),
      get_error_name(machine.ADC, 15))
print(get_error_name(machine.RTC().datetime, (1, 2)), get_error_name(machine.freq, 1234567))
print(get_error_name(time.ticks_add, 0, 2**29), get_error_name(time.ticks_add, 0, -2**29))
print(get_error_name(time.ticks_add, 0, 2**29 - 1), get_error_name(time.mktime, (2020, 1, 1)))
print(get_error_name(machine.PWM(17).freq, 1), get_error_name(machine.SoftSPI),
      get_error_name(time.sleep, "1"))
""",
        "ValueError " * 8 + "OverflowError OverflowError None TypeError "
        "ValueError ValueError TypeError",
    ),
    "PWM getters return settings": (
        """
pwm = machine.PWM(machine.Pin(16), freq=1000, duty_u16=16384)
print(pwm.freq(), round(pwm.duty_ns(), -3), end=" ")
pwm.duty_ns(500_000)
print(round(pwm.duty_u16(), -2))
pwm.duty_u16(65535)
time.sleep_ms(3)
pwm.deinit()
print(machine.Pin(16)())
""",
        "1000 250000 32800 1",
    ),
    "timer stops firing after deinit": (
        """
calls = []
periodic = machine.Timer(freq=100, callback=lambda _: calls.append("often"))
once = machine.Timer(period=15, mode=machine.Timer.ONE_SHOT, callback=lambda _: calls.append(1))
time.sleep_ms(35)
periodic.deinit()
time.sleep_ms(30)
print(*calls)
""",
        "often 1 often often",
    ),
    "unconnected SPI bus reads zeros": (
        """
spi, data = machine.SPI(1, sck=machine.Pin(10), mosi=machine.Pin(11)), bytearray(b"ab")
spi.readinto(data)
more = bytearray(b"c")
spi.write_readinto(b"x", more)
print(spi.read(1).hex(), data.hex(), more.hex(), get_error_name(spi.write_readinto, b"x", data))
""",
        "00 0000 00 ValueError",
    ),
    "file and directory operations": (
        """
def get_errno(function, *arguments):
    try:
        function(*arguments)
    except OSError as error:
        return error.errno
free = os.statvfs("/")[3]
os.mkdir("box")
print(free - os.statvfs("/")[3] >= 2, get_errno(os.mkdir, "box"), get_errno(open, "box"))
os.chdir("box")
free = os.statvfs("/")[3]
with open("big", "wb") as file:
    file.write(bytes(5000))
print(os.getcwd(), free - os.statvfs("/")[3], get_errno(open, "big", "x"),
      get_error_name(os.chdir, "no"))
print(get_errno(open, "no/a", "w"), get_errno(os.mkdir, "no/a"),
      get_errno(os.rename, "big", "no/a"))
with open("a.json", "w") as file:
    json.dump({1: b"x"}, file, separators=(",", ":"))
print(open("a.json").read(), get_errno(os.rmdir, "/box"))
os.chdir("/")
""",
        'True 17 21 /box 2 17 OSError 2 2 2 {"1":"x"} 39',
    ),
    "package runs __init__ and supports relative imports": (
        """
os.mkdir("kit")
texts = "from . import part", "from .tool import N", "N = 7"
for name, text in zip(["__init__", "part", "tool"], texts):
    with open("kit/" + name + ".py", "w") as file:
        file.write(text)
import kit
print(kit.part.N,
      get_error_name(exec, "from kit import nothing"), __import__("kit.tool", 0, 0, [""]).N)
""",
        "7 ImportError 7",
    ),
    "sys, random, deque, binascii and hashlib edge cases": (
        """
import random, sys
print(sys.maxsize, sys.stdout.write("ab "), sys.stdout.buffer.write(b"c "))
random.seed(5)
first = random.getrandbits(32)
random.seed(5)
print(first == random.getrandbits(32), get_error_name(random.getrandbits, 33))
print(2 <= random.uniform(2, 3) < 3)
data, queue = bytearray(), collections.deque((1, 2), 2)
data.append(300)
queue[0] = 9
print(data, isinstance(data[:], bytearray), list(queue), binascii.a2b_base64("YQ=="))
print(get_error_name(collections.deque((), 1).pop),
      get_error_name(binascii.a2b_base64, "YQ"), +(1 / 3))
done = hashlib.sha256()
done.digest()
print(get_error_name(done.update, b"a"), get_error_name(done.digest), os.uname().sysname)
""",
        "ab c 2147483647 3 2 True ValueError True bytearray(b',') True [9, 2] b'a' "
        "IndexError ValueError 0.33333334 ValueError ValueError rp2",
    ),
    "events clear and task cannot cancel itself": (
        """
async def main():
    event, flag = asyncio.Event(), asyncio.ThreadSafeFlag()
    event.set()
    event.clear()
    flag.set()
    flag.clear()
    print(event.is_set(), get_error_name(asyncio.Lock().release),
      get_error_name(asyncio.current_task().cancel))
    inner = asyncio.create_task(print_after("never", 30))
    outer = asyncio.create_task(asyncio.wait_for(inner, 1))
    await asyncio.sleep_ms(5)
    outer.cancel()
    await asyncio.sleep_ms(50)
    print(inner.done(), bool(flag.state))
asyncio.run(main())
""",
        "False RuntimeError RuntimeError True False",
    ),
}

_UNIX_PORT_PREAMBLE = """
import array, asyncio, binascii, collections, framebuf, io, json, math, os, re, struct, sys, time
def print_result(code):
    try:
        print(code, "returns", eval(code))
    except Exception as error:
        print(code, "raises", "OSError" if isinstance(error, OSError) else type(error).__name__)
def write(mode, data):
    with open("file", mode) as file:
        count = file.write(data)
    return count, open("file", "rb").read()
"""
_EXPRESSIONS = {
    "json": [
        """json.loads('{"n": [5, ",]",],}')""",
        "json.loads(b'[1, 2.5, null]')",
        "json.loads('[1')",
        "json.loads('')",
        "json.dumps({1: (True, None, 'é', b'x')})",
        "json.dumps([1, 2], separators=(',', ':'))",
    ],
    "struct": [
        "struct.calcsize('<L'), struct.calcsize('>3sHb')",
        "struct.pack('>BbH', 256 + 7, 200, -1)",
        "struct.pack('<2H', 1)",
        "struct.pack('3s', 'abcd')",
        "struct.unpack('>H', b'abc')",
        "struct.unpack('>H', b'a')",
        "struct.unpack_from('<h', b'a\\xff\\xff', 1)",
        "struct.pack('B', 1.5)",
        "struct.calcsize('z')",
        "(lambda b: (struct.pack_into('>H', b, 1, 258), bytes(b)))(bytearray(4))",
    ],
    "files": ["write('w', b'5')", "write('a', 'é')", "write('ab', 'text')", "write('w', 5)"],
    "directories": [
        "os.mkdir('a'), os.mkdir('a/b'), write('w', 'xy')",
        "os.rename('file', 'a/b')",
        "os.rename('file', 'a/b/c'), os.listdir('a'), os.listdir('a/b')",
        "os.rename('a', 'z'), os.stat('z/b/c')[6], sorted(os.listdir())",
        "os.rmdir('z')",
        "os.chdir('z'), os.remove('b/c'), os.rmdir('b'), os.listdir()",
    ],
    "numbers and buffers": [
        "bytearray([256, -1])",
        "bytearray(2) + b'a'",
        "bytearray(array.array('H', [258]))",
        "2 <= __import__('random').uniform(2, 3) <= 3",
        "time.sleep(None)",
        "time.sleep_ms(None)",
        "time.sleep('1')",
        "time.mktime((2024, 13, 1, 0, 0, 0, 0, 0)) - time.mktime((2025, 0, 1, 0, 0, 0, 0, 0))",
        "__import__('errno').ECONNREFUSED > 0",
        "binascii.hexlify(b'ab')",
        "collections.namedtuple('P', 'x y')(1, 2)",
        "re.match('(a+)b', 'aab').group(1)",
        "math.floor(-1.5), round(2.5), 7 // -2",
        "__import__('urandom').randint(5, 5)",
        "__import__('ujson').loads('1')",
    ],
}
_ASYNCIO_PROGRAM = """
async def print_after(name, ms, error=None):
    try:
        await asyncio.sleep_ms(ms)
        if error:
            raise error
        print(name)
        return name
    except asyncio.CancelledError:
        print(name, "cancelled")
        raise
async def print_result(awaitable):
    try:
        print("returns", await awaitable)
    except (Exception, asyncio.CancelledError) as error:
        print("raises", type(error).__name__)
async def locked(lock, name):
    async with lock:
        await print_after(name, 0)
async def wait_for_event(event, name):
    await event.wait()
    print(name, "woke")
async def main():
    await print_result(asyncio.gather(print_after("a", 0), print_after("b", 0)))
    await print_result(asyncio.gather(print_after("c", 0, KeyError()), print_after("d", 0),
                                      return_exceptions=True))
    await print_result(asyncio.gather(print_after("e", 0, ValueError())))
    await print_result(asyncio.wait_for(print_after("slow", 60_000), 0.01))
    await print_result(asyncio.wait_for_ms(print_after("quick", 0), 60_000))
    await print_result(asyncio.wait_for(print_after("bad", 0, KeyError()), None))
    task = asyncio.create_task(print_after("f", 60_000))
    await asyncio.sleep(0)
    print(task.done(), task.cancel())
    await print_result(task)
    print(task.done(), task.cancel())
    task = asyncio.create_task(asyncio.gather(print_after("g", 60_000)))
    await asyncio.sleep_ms(0)
    await asyncio.sleep_ms(0)
    task.cancel()
    await print_result(task)
    lock, event = asyncio.Lock(), asyncio.Event()
    await asyncio.gather(*(locked(lock, name) for name in "xyz"))
    tasks = [asyncio.create_task(wait_for_event(event, name)) for name in "pq"]
    await asyncio.sleep_ms(0)
    print(event.is_set(), event.set(), event.is_set(), lock.locked())
    await asyncio.gather(*tasks)
    return 7
print(asyncio.run(main()))
class Later:
    def __iter__(self):
        await asyncio.sleep_ms(0)
        return (yield from print_after("later", 0))
async def generator_coroutine():
    yield from asyncio.sleep_ms(0)
    print(await Later())
forgotten = asyncio.create_task(print_after("forgotten", 0))
asyncio.new_event_loop()
asyncio.run(generator_coroutine())
"""
_LANGUAGE_PROGRAM = """
def numbers():
    try:
        yield 1
    finally:
        print("closed")
g = numbers()
next(g)
g.close()
class Stop(BaseException):
    pass
try:
    raise Stop(1, 2)
except BaseException as error:
    print(error.args)
def deep():
    deep()
try:
    deep()
except RuntimeError as error:
    print(error)
class Parent:
    LIMIT = const(3)
    def __del__(self):
        print("deleted")
    def more(self):
        return [n + LIMIT for n in range(2) if n or not n]
class Child(Parent):
    def more(self):
        return (lambda *rest, last=9: rest + (last,))(*super().more())
print(Child().more())
__STEP = 2
class Ball:
    def __move(self):
        self.__x = __STEP
class _Fast(Ball):
    def go(self):
        global count
        count = 1
        self.__move()
        global count, ball
        count, ball = count + 1, self
def again():
    global count
    count *= 5
print(_Fast().go(), again(), ball.__x, count)
"""


def _generate_regex_calls():
    """Yield random `re` calls, without patterns such as (a*)* that overflow a Pico's stack."""
    rng = random.Random(1)
    terms = [*"ab.{}2-", "[ab]", "[^a]", r"[\d-]", "[z-a]", r"\d", r"\W", r"\b", r"\.", "(a|b2)"]
    quantifiers = ["", "", "", "?", "*", "+", "*?", "+?", "??", "{2}", "|", "$", "^", "**"]
    for _ in range(500):
        term_count = rng.randint(1, 3)
        pattern = "".join(rng.choice(terms) + rng.choice(quantifiers) for _ in range(term_count))
        text = "".join(rng.choices("aabb2{}.-", k=8))
        yield f"re.search({pattern!r}, {text!r}).group(0)"
        yield f"re.sub({pattern!r}, r'<\\0>', {text!r})"


_UNIX_PORT_CODE = {
    name: "\n".join(f"print_result({expression!r})" for expression in expressions)
    for name, expressions in (_EXPRESSIONS | {"re": _generate_regex_calls()}).items()
} | {"asyncio": _ASYNCIO_PROGRAM, "language": _LANGUAGE_PROGRAM}

CONFORMANCE_PROGRAMS = {
    name: ConformanceProgram(Reference.EMULATOR, code, expected_output)
    for name, (code, expected_output) in (
        _ASYNCIO_CASES | _MODULE_CASES | _FLOAT_CASES | _MACHINE_CASES
    ).items()
} | {
    f"unix port: {name}": ConformanceProgram(Reference.UNIX_PORT, _UNIX_PORT_PREAMBLE + code)
    for name, code in _UNIX_PORT_CODE.items()
}


def select_programs(reference):
    return {
        name: program
        for name, program in CONFORMANCE_PROGRAMS.items()
        if program.reference is reference
    }


# Expressions for a hard pin handler, where x is 3, text is "ab" and items is [1, 2].
_ALLOCATING_EXPRESSIONS = [
    *("[x]", "{}", "[n for n in items]", "items[1:]", "list(items)", "max((x, time.ticks_ms()))"),
    *("x / 2", "x * 0.5", "float(x)", "time.time()"),
    *("f'{x}'", "'%d' % x", "text + 'c'", "str(x)", "'{}'.format(x)"),
]
_NON_ALLOCATING_EXPRESSIONS = [
    "1.5",
    "x // 2",
    "x in (1, 2)",
    "items[0]",
    "time.ticks_us()",
    "x or [x]",
    "len(text)",
]
HARD_HANDLER_PROGRAM = f"""
x, text, items = 3, "ab", [1, 2]
button = machine.Pin(9, machine.Pin.IN, machine.Pin.PULL_UP)
def handler(pin):
    global outcome
    try:
        evaluate()
        outcome = "fine"
    except MemoryError:
        outcome = "MemoryError"
for code in {_ALLOCATING_EXPRESSIONS + _NON_ALLOCATING_EXPRESSIONS}:
    evaluate, outcome = eval("lambda: " + code), None
    evaluate()
    button.irq(handler, hard=True)
    while not outcome:
        time.sleep_ms(1)
    button.irq(None)
    print(outcome)
"""
HARD_HANDLER_OUTPUT = ["MemoryError"] * len(_ALLOCATING_EXPRESSIONS) + ["fine"] * len(
    _NON_ALLOCATING_EXPRESSIONS
)


def record_hard_handler_output(pico):
    """Toggle the button on GP9, and return the lines that `HARD_HANDLER_PROGRAM` prints."""
    while len(pico.console.split()) < len(HARD_HANDLER_OUTPUT) and pico.now_ms < 3000:
        pico.set_button(9, is_pressed=9 not in pico.breadboard.pressed_pins)
        pico.run(2)
    return pico.console.split()[: len(HARD_HANDLER_OUTPUT)]
