"""The order and the sizes in which early stopping takes the cases."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from oloproof import LOOKS, Look, Policy

# Fixed, so that no one can try seeds until a lucky order comes up.
_SEED = "oloproof early stopping 1"


def looks_at(ids: Sequence[str], policy: Policy) -> Iterator[tuple[list[int], Look]]:
    """Give the positions of the cases that each look adds, and the look.

    A group's place comes from its key alone, so sorting the dataset changes nothing.
    """
    members = defaultdict(list)
    for position, key in enumerate(policy.groups_of(ids)):
        members[key].append(position)
    order = sorted(members, key=lambda key: hashlib.sha256(f"{_SEED}\n{key}".encode()).digest())
    # In a small dataset two looks can fall on one size, and the later stands.
    shares = {math.ceil(fraction * len(order)): share for fraction, share in LOOKS}
    taken, left = 0, len(ids)
    for size, share in shares.items():
        positions = [position for key in order[taken:size] for position in members[key]]
        taken, left = size, left - len(positions)
        yield positions, Look(policy.digest, share, left)
