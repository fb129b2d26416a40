"""Simulator sessions that run the game or a user program, and the scripts that drive them."""
