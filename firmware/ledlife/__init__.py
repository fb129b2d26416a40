"""Conway's Life for a Pico. Start reading at loop.py."""
