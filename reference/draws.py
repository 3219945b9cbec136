"""What the draws of operands that must fit together are made of. `u` is uniform from 0 to 1, as for any `Given`."""

import numpy as np

from kernelproof.core.dtypes import Array


def another(u: Array) -> Array:
    """A second uniform value, from the lower bits of the first."""
    return np.asarray(u * 4096 % 1)


def offsets(u: Array, total: int) -> Array:
    """Where each of `len(u) - 1` stretches starts, and `total` at the end.

    Some are empty, some hold one element, and some end at a multiple of 16.
    """
    cuts = np.floor(np.sort(u) * (total + 1))
    before = np.roll(cuts, 1)
    kind = (another(u) * 8).astype(int)
    cuts = np.sort(np.select([kind == 0, kind == 1, kind == 2], [before, before + 1, cuts - cuts % 16], cuts))
    cuts[-1:], cuts[:1] = total, 0
    return np.asarray(cuts.clip(0, total))


def scattered(u: Array, count: int) -> tuple[Array, Array]:
    """Places below `count`, in no order and often at an end; and a mask of those that no other in the mask shares.

    All are in the mask if there is room.
    """
    rank = u.argsort(axis=None, kind="stable").argsort(kind="stable").reshape(u.shape)
    start, stop = (each * count // max(u.size, 1) for each in (rank, rank + 1))
    within = (another(u) * 1.5 - 0.25).clip(0, 1)
    return start + np.rint(within * np.maximum(stop - start - 1, 0)), stop > start


def slots_or_padding(u: Array, count: int) -> Array:
    """Places that all differ. All but one may be negative, as for the padding of a batch: mostly -1."""
    places, is_own = scattered(u, count)
    roll = another(another(u))
    return np.where(is_own & ((roll > 0.2) | (u == u.max())), places, np.where(roll < 0.05, -2 - places, -1))
