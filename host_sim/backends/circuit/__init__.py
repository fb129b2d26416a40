"""Models of the pads, the parts and the MAX7219 chain."""
