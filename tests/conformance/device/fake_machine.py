"""Runs on MicroPython: main.py from a build, with a fake `machine` module and a virtual clock.

It replays scenario.json, and prints the time and the SPI bytes at each rising edge of CS.
"""

import builtins
import gc
import json
import sys

import micropython

with open("scenario.json") as file:
    scenario = json.load(file)
edges, random_values = scenario["edges"], scenario["random_values"]
now_ms = 0
pressed_pins = set()
handlers = {}
spi_bytes = bytearray()


class FakePin:
    IN, OUT, PULL_UP, PULL_DOWN, IRQ_FALLING, IRQ_RISING = 0, 1, 1, 2, 4, 8

    def __init__(self, number, mode=None, pull=None, value=None):
        self.number = number

    def init(self, mode, pull=None, value=None):
        pass

    def irq(self, handler, trigger=0, hard=False):
        handlers[self.number] = handler

    def __call__(self, level=None):
        if level and self.number == scenario["cs"]:
            if not scenario["heap_interval_ms"]:
                print("latch", now_ms, spi_bytes.hex())
            spi_bytes[:] = b""
        return self.number not in pressed_pins


class FakeSPI:
    def __init__(self, *args, **options):
        self.write = spi_bytes.extend


class FakeADC:
    def __init__(self, pin):
        self.read_u16 = lambda: 1000 * pin.number


class FakeMachine:
    ADC, Pin, SPI, SoftSPI = FakeADC, FakePin, FakeSPI, FakeSPI


class FakeTime:
    @staticmethod
    def ticks_ms():
        return (now_ms - 5000) & 2**30 - 1

    @staticmethod
    def ticks_diff(end_ms, start_ms):
        return (end_ms - start_ms + 2**29) % 2**30 - 2**29

    @staticmethod
    def sleep_ms(duration_ms):
        global now_ms
        start_ms, end_ms = now_ms, now_ms + duration_ms
        while edges and edges[0][0] < end_ms:
            now_ms, pin, is_pressed = edges.pop(0)
            (pressed_pins.add if is_pressed else pressed_pins.discard)(pin)
            micropython.heap_lock()  # a hard interrupt handler cannot allocate
            handlers[pin](None)
            micropython.heap_unlock()
        now_ms = end_ms
        heap_interval_ms = scenario["heap_interval_ms"]
        if heap_interval_ms and now_ms // heap_interval_ms > start_ms // heap_interval_ms:
            gc.collect()
            print("heap", gc.mem_alloc())
        if now_ms > scenario["end_ms"]:
            raise SystemExit


class FakeRandom:
    @staticmethod
    def getrandbits(bit_count):
        return random_values.pop(0)


fake_modules = {"machine": FakeMachine, "time": FakeTime}
if random_values:
    fake_modules["random"] = FakeRandom
else:
    import random

    random.seed(1)
real_import = builtins.__import__
builtins.__import__ = lambda name, *args: fake_modules.get(name) or real_import(name, *args)
pressed_pins.update(scenario["held_pins"])
sys.path.insert(0, "")
__import__("main")
