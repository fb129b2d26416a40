"""`check` and `calibrate`. device/ holds the MicroPython code that they send."""
