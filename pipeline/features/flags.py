"""A flag says what is wrong with one window of one channel."""

from enum import IntFlag


class Flag(IntFlag):
    """A window can be flat, clipped by the amplifier, or disturbed by muscle or movement. Flags combine as bits."""

    FLAT = 1
    CLIPPED = 2
    MUSCLE = 4
    MOVEMENT = 8
