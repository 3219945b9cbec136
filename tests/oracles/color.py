"""Loops over pixels, with the matrices as the standards print them."""

from collections import defaultdict

import numpy as np

TO_YUV = {
    "bt601": [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]],
    "bt709": [[0.2126, 0.7152, 0.0722], [-0.114572, -0.385428, 0.5], [0.5, -0.454153, -0.045847]],
}


def samples(format, rows, row, column):
    """For each channel of a pixel: its index in the tensor, and in its own plane."""
    pair, pixel = column // 2 * 2, (row, column)
    if format.startswith("NV"):
        chroma = [((rows + row // 2, pair + side), (row // 2, column // 2)) for side in (0, 1)]
        return [(pixel, pixel), *(chroma if format == "NV12" else chroma[::-1])]
    if format.endswith("422"):
        y = format.index("Y")
        return [((*pixel, y), pixel), *(((row, pair + side, 1 - y), (row, column // 2)) for side in (0, 1))]
    return [(pixel, pixel)] if format == "U8" else [((*pixel, each), pixel) for each in range(format.count("8"))]


def image_of(x, format):
    return (len(x) * 2 // 3 if format.startswith("NV") else len(x)), x.shape[1]


def filled(values):
    y = np.zeros(np.max(list(values), 0) + 1)
    for index, found in values.items():
        y[index] = np.mean(found)
    return y


def channel_extract(x, *, format, channel):
    rows, columns = image_of(x, format)
    if not x.size:
        return np.zeros(
            (rows // (1 + (channel and "NV" in format)), columns // (1 + (channel and "RGB" not in format)))
        )
    found = (samples(format, rows, *pixel)[channel] for pixel in np.ndindex(rows, columns))
    return filled({own: x[index] for index, own in found})


def channel_combine(planes, *, format):
    rows, columns = planes[0].shape
    if not planes[0].size:
        depth = {"RGB888": [3], "RGBA8888": [4], "YUYV422": [2], "UYVY422": [2]}.get(format, [])
        return np.zeros((rows + rows // 2 * ("NV" in format), columns, *depth))
    found = (zip(samples(format, rows, *pixel), planes, strict=True) for pixel in np.ndindex(rows, columns))
    return filled({index: plane[own] for each in found for (index, own), plane in each})


def color_convert(x, *, source, target, standard, limited):
    (rows, columns), values = image_of(x, source), defaultdict(list)
    matrix = np.diag([219, 224, 224] if limited else [255] * 3) / 255 @ TO_YUV[standard]
    black = np.array([16 * limited, 128, 128])
    for pixel in np.ndindex(rows, columns):
        given = [x[index] for index, _ in samples(source, rows, *pixel)]
        colour = np.array([*given, 128, 128][:3], float)
        if ("RGB" in source) != ("RGB" in target):
            colour = matrix @ colour + black if "RGB" in source else np.linalg.solve(matrix, colour - black)
        for (index, _), value in zip(samples(target, rows, *pixel), [*colour, *given[3:], 255], strict=False):
            values[index].append(value)
    return filled(values)


ORACLES = {"channel_extract": channel_extract, "channel_combine": channel_combine, "color_convert": color_convert}
