"""Scrolls a greeting across a 32x8 strip. The Start/Stop button pauses it."""

from time import sleep_ms

from machine import SPI, Pin
from max7219 import Matrix8x8

MESSAGE = "HELLO"
WIDTH = 32

display = Matrix8x8(SPI(0, sck=Pin(2), mosi=Pin(3)), Pin(5), WIDTH // 8)
button = Pin(9, Pin.IN, Pin.PULL_UP)
paused = False
was_pressed = False
x = WIDTH
print("Scrolling", MESSAGE)

while True:
    is_pressed = not button.value()
    if is_pressed and not was_pressed:
        paused = not paused
    was_pressed = is_pressed
    if not paused:
        x = x - 1 if x > -8 * len(MESSAGE) else WIDTH
    display.fill(0)
    display.text(MESSAGE, x, 0)
    display.show()
    sleep_ms(40)
