"""What can be wrong with a window of one channel."""

from enum import IntFlag


class Flag(IntFlag):
    FLAT = 1
    CLIPPED = 2
    MUSCLE = 4
    MOVEMENT = 8
