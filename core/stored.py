"""An operand that is taken from a file."""

import hashlib
from pathlib import Path

import numpy as np
from msgspec import Struct, structs

from kernelproof.core.dtypes import Array, DType, Shape
from kernelproof.core.errors import located, require
from kernelproof.core.tensor_files import IMAGES, Form, read_tensor


def rearranged(array: Array, stored: str, layout: str) -> Array:
    """Each letter is an axis. One that `layout` adds or drops has a size of 1."""
    letters = all(len({*each}) == len(each) and {*each} <= {*"NCHW"} for each in (stored, layout))
    require(letters, f"a layout has some of the letters N, C, H and W, as {stored} and {layout} do not")
    require(len(stored) == array.ndim, f"its shape {array.shape} is not {stored}")
    added, dropped = (
        [axis for axis in one if axis not in other] for one, other in ((layout, stored), (stored, layout))
    )
    require(all(array.shape[stored.index(axis)] == 1 for axis in dropped), f"{array.shape} as {stored} is not {layout}")
    order = [[*stored, *added].index(axis) for axis in (*layout, *dropped)]
    return (
        array.reshape(array.shape + (1,) * len(added)).transpose(order).squeeze(tuple(range(len(layout), len(order))))
    )


class Stored(Struct, frozen=True, omit_defaults=True):
    """The tensor is `(value - mean) * scale`, with one of each or one for each channel."""

    file: str
    name: str = ""  # of the tensor, if the file has several
    stored: str = ""  # the file's layout
    layout: str = ""
    mean: list[float] = []
    scale: list[float] = []
    digest: str = ""  # of the file, when the case was made
    shape: Shape | None = None

    @property
    def is_image(self) -> bool:
        return Path(self.file).suffix.lower() in IMAGES

    def read(self, dtype: DType | None = None) -> Array:
        array = read_tensor(Path(self.file), Form(self.shape, dtype), self.name)
        stored = self.stored.upper() or ("HWC" if self.is_image else "")
        with located(self.file):
            for step, values in ((np.subtract, self.mean), (np.multiply, self.scale)):
                if len(values) > 1:
                    fits = "C" in stored and array.shape[stored.index("C") :][:1] == (len(values),)
                    require(fits, f"{len(values)} means or scales do not fit {array.shape}, stored as {stored!r}")
                    array = step(array, np.reshape(values, [-1 if axis == "C" else 1 for axis in stored]))
                elif values:
                    array = step(array.astype(np.float64), values[0])
            array = rearranged(array, stored, self.layout.upper()) if stored and self.layout else array
            require(self.shape in (None, array.shape), f"it gives the shape {array.shape}, not {self.shape}")
        return array

    def pinned(self, dtype: DType | None) -> "Stored":
        """With its shape and digest, which then need no file."""
        if self.digest:
            return self
        shape = self.read(dtype).shape
        with Path(self.file).open("rb") as file:
            return structs.replace(self, shape=shape, digest=hashlib.file_digest(file, "sha256").hexdigest()[:12])
