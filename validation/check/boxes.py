"""What the report draws of a detection operation that failed: its boxes, on the case's image if it names one."""

import io
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from kernelproof.core.case import Case
from kernelproof.core.dtypes import Array
from kernelproof.core.errors import BadInput
from kernelproof.core.tensor import SimpleTensor
from kernelproof.core.tensor_files import read_tensor
from kernelproof.reference.operation import call_with
from kernelproof.validation.check.judge import Judge

MOST = 24  # boxes of each kind; those that differ come first
THUMBNAIL = 320  # pixels


class Boxes(Struct, frozen=True, omit_defaults=True):
    """Each is a left, top, right and bottom, within a frame of `size`: a width and a height."""

    expected: list[list[float]]
    actual: list[list[float]]
    size: tuple[float, float]
    image: str = ""  # a JPEG, in base64


def _backdrop(file: str) -> tuple[str, tuple[int, int]]:
    from PIL import Image

    pixels = read_tensor(Path(file))
    image = Image.fromarray(np.broadcast_to(pixels >> 8 * (pixels.itemsize - 1), (*pixels.shape[:2], 3)).astype("u1"))
    size = image.size
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(content := io.BytesIO(), "JPEG")
    return b64encode(content.getvalue()).decode(), size


@np.errstate(all="ignore")
def boxes_of(case: Case, judge: Judge, outputs: Sequence[Array]) -> Boxes | None:
    corners = judge.operation.corners
    if not corners or not outputs[0].size or not all(tensor.num_elements for _, tensor in judge.inputs):
        return None
    known: dict[str, Any] = {**case.attributes, **{name: tensor.real() for name, tensor in judge.inputs}}
    right = judge.expected[0].value
    got = SimpleTensor.of(outputs[0], right.dtype, right.quantization)
    sides = [call_with(corners, {**known, "out": each.real()}).reshape(-1, 4) for each in (right, got)]
    order = np.argsort(np.isclose(sides[0], sides[1], rtol=1e-3, equal_nan=True).all(1), kind="stable")[:MOST]
    expected, actual = (side[order][np.isfinite(side[order]).all(1)] for side in sides)
    try:
        image, size = _backdrop(case.row["backdrop"].file) if "backdrop" in case.row else ("", None)
    except BadInput:  # a bundle may have travelled without it
        image, size = "", None
    reach = float(max(np.abs(expected).max(initial=0), 1e-9))
    frame = size or (reach, reach)
    # Coordinates that stay near 1 are fractions of the image.
    unit = np.tile(frame, 2) if size and reach <= 2 else 1
    return Boxes((expected * unit).round(5).tolist(), (actual * unit).round(5).tolist(), frame, image)
