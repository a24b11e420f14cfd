"""The sizes at which labels are looked at. They are fixed beforehand, so nobody can pick one."""

from itertools import chain, count, takewhile

FIRST_SIZE = 60


def sizes_for(total: int) -> list[int]:
    """Return 60, 100, 200, 400, … as far as a draw goes. All of it counts as the next size."""
    fixed = chain([FIRST_SIZE], (100 * 2**doublings for doublings in count()))
    return [*takewhile(lambda size: size < total, fixed), total]


def size_after(cases: int, total: int) -> int:
    """Return the least size above `cases`, or the whole draw if there is none."""
    return next((size for size in sizes_for(total) if size > cases), total)


def nine_tenths_of(size: int) -> int:
    return size - size // 10
