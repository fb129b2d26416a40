"""Snake, with four buttons and a buzzer. Play it: led-life sim snake.py --board snake.toml"""

from random import choice
from time import sleep_ms

from machine import PWM, SPI, Pin
from max7219 import Matrix8x8

display = Matrix8x8(SPI(0, sck=Pin(2), mosi=Pin(3)), Pin(5), 1)
display.brightness(3)
buzzer = PWM(Pin(15))
WAYS = {10: (0, -1), 11: (0, 1), 12: (-1, 0), 13: (1, 0)}  # GP number: direction (dx, dy)
buttons = [(Pin(pin, Pin.IN, Pin.PULL_UP), direction) for pin, direction in WAYS.items()]


def play_game() -> None:
    snake, food, direction = [(2, 4), (1, 4), (0, 4)], (5, 4), (1, 0)
    while snake[0] not in snake[1:] and len(snake) < 63:
        display.fill(0)
        for x, y in snake:
            display.pixel(x, y, 1)
        display.pixel(food[0], food[1], 1)
        display.show()

        reverse = -direction[0], -direction[1]
        for _ in range(40):
            sleep_ms(10)
            for button, new_direction in buttons:
                if not button.value() and new_direction != reverse:
                    direction = new_direction
        buzzer.duty_u16(0)

        x, y = snake[0]
        snake.insert(0, ((x + direction[0]) % 8, (y + direction[1]) % 8))
        if snake[0] == food:
            food = choice([(x, y) for x in range(8) for y in range(8) if (x, y) not in snake])
            buzzer.init(freq=880, duty_u16=32768)
        else:
            snake.pop()


while True:
    play_game()
    buzzer.init(freq=220, duty_u16=32768)
