"""`led-life wiring`: the connections of a board configuration, as a table and a diagram."""
