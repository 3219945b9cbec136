import math

import torch
import torch.nn.functional as F

from oracles.common import channels_first, in_torch

ACTIVATIONS = {
    "none": torch.clone,
    "clip": torch.clamp,
    "hard_swish": F.hardswish,
    "gelu": lambda y: y * torch.special.ndtr(y),
}


def activated(function):
    def oracle(*operands, activation, activation_args, **attributes):
        return (ACTIVATIONS.get(activation) or getattr(F, activation))(
            function(*operands, **attributes), *activation_args
        )

    return oracle


def padded(x, padding):
    return F.pad(x, [side for axis in range(len(padding), 0, -2) for side in padding[axis - 2 : axis]])


def with_bias(y, bias):
    return y if bias is None else (y.movedim(1, -1) + bias).movedim(-1, 1)


def convolve(x, w, bias, *, padding, stride, dilation, groups):
    x, function = padded(x, padding), getattr(F, f"conv{len(stride)}d")
    if w.numel():
        return function(x, w, bias, stride, 0, dilation, groups)
    # PyTorch cannot convolve without channels or filters: only the bias is left.
    extent = function(torch.zeros(1, 1, *x.shape[2:]), torch.zeros(1, 1, *w.shape[2:]), None, stride, 0, dilation)
    return with_bias(x.new_zeros(len(x), len(w), *extent.shape[2:]), bias)


def depthwise(x, w, bias, *, layout, **attributes):
    if layout == "NCHW":
        return convolve(x, w, bias, groups=x.shape[1], **attributes)
    return depthwise(x.movedim(3, 1), w.permute(3, 0, 1, 2), bias, layout="NCHW", **attributes).movedim(1, 3)


def transposed(x, w, bias, *, layout, stride, padding, output_padding, dilation, groups):
    if layout == "NHWC":
        x, w = x.movedim(3, 1), torch.cat([part.permute(3, 0, 1, 2) for part in w.tensor_split(groups)])
    if w.numel():
        y = F.conv_transpose2d(x, w, None, stride, 0, output_padding, groups, dilation)
    else:
        blank = torch.zeros(1, 1, *x.shape[2:]), torch.zeros(1, 1, *w.shape[2:])
        extent = F.conv_transpose2d(*blank, None, stride, 0, output_padding, 1, dilation).shape[2:]
        y = x.new_zeros(len(x), w.shape[1] * groups, *extent)
    y = with_bias(padded(y, [-side for side in padding]), bias)
    return y.movedim(1, 3) if layout == "NHWC" else y


def im2col(x, *, kernel, stride, padding, dilation, layout, patches, append_one):
    x = padded(x.movedim(3, 1) if layout == "NHWC" else x, padding)
    # A plane at a time, since PyTorch cannot unfold without channels.
    y = F.unfold(x.flatten(0, 1)[:, None], kernel, dilation, 0, stride)
    y = y.reshape(*x.shape[:2], *y.shape[1:])
    y = F.pad((y.transpose(1, 2) if layout == "NHWC" else y).flatten(1, 2), (0, 0, 0, int(append_one)), value=1)
    return y.mT if patches == "rows" else y


def col2im(x, *, image, kernel, stride, padding, dilation, layout, patches):
    x, taps = x.mT if patches == "rows" else x, math.prod(kernel)
    channels = x.shape[1] // taps
    x = x.unflatten(1, (taps, channels)).transpose(1, 2) if layout == "NHWC" else x.unflatten(1, (channels, taps))
    extent = image[0] + sum(padding[:2]), image[1] + sum(padding[2:])
    y = F.fold(x.flatten(0, 1), extent, kernel, dilation, 0, stride).reshape(len(x), channels, *extent)
    y = y[..., padding[0] : padding[0] + image[0], padding[2] : padding[2] + image[1]]
    return y.movedim(1, 3) if layout == "NHWC" else y


def fuse_batch_norm(*operands, epsilon, axis):
    w, mean, variance, bias, scale, offset = (None if each is None else torch.tensor(each) for each in operands)
    fused = torch.nn.utils.fuse_conv_bn_weights(
        w.movedim(axis, 0)[..., None], bias, mean, variance, epsilon, scale, offset
    )
    return fused[0].detach()[..., 0].movedim(0, axis).numpy(), fused[1].detach().numpy()


ORACLES = {
    **dict.fromkeys(("conv1d", "conv2d", "conv3d"), channels_first(in_torch(activated(convolve)))),
    "depthwise_conv2d": in_torch(activated(depthwise)),
    "conv_transpose2d": in_torch(activated(transposed)),
    "im2col": in_torch(im2col),
    "col2im": in_torch(col2im),
    "fuse_batch_norm": fuse_batch_norm,
}
