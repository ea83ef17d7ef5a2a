"""Counterbalancing orders blocks so that each comes equally often in each place, and after each other block."""

from collections.abc import Sequence
from typing import TypeVar

Step = TypeVar("Step")


def latin_row(blocks: int, slot: int) -> list[int]:
    """Return the order of the blocks for the participant in `slot`, which is a row of Williams' Latin square.

    The first row is 0, 1, −1, 2, −2, … modulo the number of blocks, and each later row adds one. An odd number of
    blocks takes twice as many slots to balance, with the later ones mirrored.
    """
    row = []
    for place in range(blocks):
        offset = (place + 1) // 2 if place % 2 == 1 else -(place // 2)
        row.append((slot + offset) % blocks)
    if blocks % 2 == 1 and (slot // blocks) % 2 == 1:
        row.reverse()
    return row


def counterbalanced(steps: Sequence[tuple[Step, str]], slot: int) -> list[Step]:
    """Reorder steps for the participant in `slot`. Each block takes the place of one, and other steps stay put.

    Args:
        steps: Each step with the name of its block, which is empty if it is in none.
        slot: The participant's number in the rotation, counted from 0.
    """
    names = list(dict.fromkeys(block for _, block in steps if block))
    reordered = [names[number] for number in latin_row(len(names), slot)]
    replacements = dict(zip(names, reordered, strict=True))
    order = []
    for step, block in steps:
        if not block:
            order.append(step)
        elif block in replacements:  # This is the block's first step.
            replacement = replacements.pop(block)
            order += [member for member, its_block in steps if its_block == replacement]
    return order
