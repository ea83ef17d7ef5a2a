"""Orders in which each block comes equally often in each place, and after each other block."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def latin_row(blocks: int, slot: int) -> list[int]:
    """A row of Williams' square. An odd number of blocks takes twice as many slots, the later ones mirrored."""
    first = [(n + 1) // 2 if n % 2 else -(n // 2) for n in range(blocks)]
    row = [(each + slot) % blocks for each in first]
    return row[::-1] if blocks % 2 and slot // blocks % 2 else row


def counterbalanced(steps: Sequence[tuple[T, str]], slot: int) -> list[T]:
    """Steps with the name of their block. Each block takes the place of one, and steps without a block stay."""
    names = list(dict.fromkeys(block for _, block in steps if block))
    chosen = dict(zip(names, (names[n] for n in latin_row(len(names), slot)), strict=True)) if names else {}
    order = []
    for step, block in steps:
        if not block:
            order.append(step)
        elif wanted := chosen.pop(block, ""):
            order += [other for other, own in steps if own == wanted]
    return order
