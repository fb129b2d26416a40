"""Specifications of the Pico, the LED modules and the parts. Imports no other host_sim package."""
