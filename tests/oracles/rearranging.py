import itertools

import torch
import torch.nn.functional as F

from oracles.shape import moving


def moving_images(move):
    def oracle(x, layout, **attributes):
        return move(x, **attributes) if layout == "NCHW" else move(x.movedim(-1, 1), **attributes).movedim(1, -1)

    return moving(oracle)


def shuffled(x, groups):
    return F.channel_shuffle(x[..., None], groups)[..., 0] if x.numel() else x


def depth_to_space(x, block_size, mode):
    if not x.numel():
        return x.reshape(len(x), x.shape[1] // block_size**2, *(size * block_size for size in x.shape[2:]))
    return F.pixel_shuffle(shuffled(x, block_size**2) if mode == "DCR" else x, block_size)


def space_to_depth(x, block_size, mode="DCR"):
    if not x.numel():
        return x.reshape(len(x), x.shape[1] * block_size**2, *(size // block_size for size in x.shape[2:]))
    y = F.pixel_unshuffle(x, block_size)
    return shuffled(y, x.shape[1]) if mode == "DCR" else y


def batch_to_space(x, block, crops):
    batch, height, width = len(x) // (block[0] * block[1]), x.shape[2] * block[0], x.shape[3] * block[1]
    y = x.new_zeros(batch, x.shape[1], height, width)
    for index, image in enumerate(x):
        y[index % batch, :, index // batch // block[1] :: block[0], index // batch % block[1] :: block[1]] = image
    return y[..., crops[0] : height - crops[1], crops[2] : width - crops[3]]


def space_to_batch(x, block, padding):
    x = F.pad(x, (*padding[2:], *padding[:2]))
    return torch.cat([x[..., i :: block[0], j :: block[1]] for i in range(block[0]) for j in range(block[1])])


def pack_blocked(x, block, panels, group, transpose, interleave):
    thick, long = (-2, -1) if panels == "rows" else (-1, -2)
    count, steps = -(-x.shape[thick] // (block[thick] * group)), -(-x.shape[long] // block[long])
    x = F.pad(x, (0, block[1] * group, 0, block[0] * group))
    y = x.new_zeros(*x.shape[:-2], count, steps, group * block[0] * block[1])
    for panel, step in itertools.product(range(count), range(steps)):
        strips = (x.narrow(thick, (panel * group + each) * block[thick], block[thick]) for each in range(group))
        blocks = [strip.narrow(long, step * block[long], block[long]) for strip in strips]
        y[..., panel, step, :] = torch.cat(
            [b.mT if transpose else b for b in blocks], -1 if interleave else -2
        ).flatten(-2)
    return y.flatten(-2)


ORACLES = {
    "depth_to_space": moving_images(depth_to_space),
    "space_to_depth": moving_images(space_to_depth),
    "reorg": moving_images(lambda x, stride: space_to_depth(x, stride)),
    "batch_to_space": moving_images(batch_to_space),
    "space_to_batch": moving_images(space_to_batch),
    "channel_shuffle": moving_images(shuffled),
    "pack_blocked": moving(pack_blocked),
}
