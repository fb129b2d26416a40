"""The built-in patterns as RLE. `led-life patterns` says what each one does."""

# The default gallery, in order.
DEFAULT_GALLERY = {
    "glider": "bo$2bo$3o!",
    "loop-132": "bo$obo$o2bo$b3o$2bo!",
    "loop-48": "3o$o2b2o$2o2bo$2b3o!",
    "lwss": "bo2bo$o$o3bo$4o!",
    "mwss": "3bo$bo3bo$o$o4bo$5o!",
    "r-pentomino": "b2o$2o$bo!",
    "acorn": "bo$3bo$2o2b3o!",
    "mold": "3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!",
    "beacon": "2o$2o$2b2o$2b2o!",
    "toad": "b3o$3o!",
    "blinker": "3o!",
    # Too large for one module.
    "tumbler": "bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o!",
    "pentadecathlon": "2bo4bo$2ob4ob2o$2bo4bo!",
    "queen-bee": "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!",
    "galaxy": "2ob6o$2ob6o$2o$2o5b2o$2o5b2o$2o5b2o$7b2o$6ob2o$6ob2o!",
    "copperhead": "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!",
    "pulsar": (
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$"
        "2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!"
    ),
    "gosper-gun": (
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
        "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
    ),
}

# These never change, so they are not in the default gallery.
_STILL_LIFES = {
    "block": "2o$2o!",
    "beehive": "b2o$o2bo$b2o!",
    "loaf": "b2o$o2bo$bobo$2bo!",
    "boat": "2o$obo$bo!",
}

_METHUSELAHS = {
    "diehard": "6bo$2o$bo3b3o!",
    "pi-heptomino": "3o$obo$obo!",
}

BUILTIN_PATTERNS = DEFAULT_GALLERY | _STILL_LIFES | _METHUSELAHS

# `led-life patterns` computes each kind, except for these, which do not repeat soon.
OTHER_KINDS = {
    "loop-132": "loop of the 8x8 torus",
    "loop-48": "loop of the 8x8 torus",
    "r-pentomino": "long-lived seed",
    "acorn": "long-lived seed",
    "diehard": "long-lived seed",
    "pi-heptomino": "long-lived seed",
    "gosper-gun": "glider gun, period 30",
}
