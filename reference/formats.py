"""Packed formats: what each byte of a row of weights stands for. docs/quantized.md describes them."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Literal, NamedTuple

import numpy as np

from kernelproof.core.dtypes import Array, Shape

Microscaled = Literal["mxfp4", "nvfp4", "mxfp8", "mxfp8_e5m2"]
FormatName = Literal["q4_0", "q8_0", "q4_k", "q6_k", "uint4", "int4", Microscaled]


class Codes:
    """The number that each bit pattern stands for."""

    def __init__(self, values: Array) -> None:
        self.values = values.astype(np.float64)

    @cached_property
    def finite(self) -> Array:
        """Those codes, from the lowest number to the highest."""
        order = np.lexsort((~np.signbit(self.values), self.values))
        return np.asarray(order[np.isfinite(self.values[order])])

    @property
    def limits(self) -> tuple[float, float]:
        return self.values[self.finite[0]], self.values[self.finite[-1]]

    @cached_property
    def _midpoints(self) -> Array:
        ladder = self.values[self.finite]
        return np.asarray((ladder[1:] + ladder[:-1]) / 2)

    def nearest(self, numbers: Array) -> Array:
        return np.asarray(self.finite[np.searchsorted(self._midpoints, numbers, "right")])


def _unsigned(bits: int) -> Codes:
    return Codes(np.arange(2**bits))


def _signed(bits: int) -> Codes:
    return Codes(np.roll(np.arange(2**bits) - 2 ** (bits - 1), 2 ** (bits - 1)))


def _floats(exponent_bits: int, fraction_bits: int, top: tuple[float, ...] = ()) -> Codes:
    """Sign, exponent and fraction, with subnormals. The highest magnitudes stand for `top` instead."""
    exponent, fraction = np.divmod(np.arange(2 ** (exponent_bits + fraction_bits)), 2**fraction_bits)
    significand = fraction / 2**fraction_bits + (exponent > 0)
    sizes = np.ldexp(significand, np.maximum(exponent, 1) - (2 ** (exponent_bits - 1) - 1))
    sizes[len(sizes) - len(top) :] = top
    return Codes(np.concatenate([sizes, -sizes]))


E2M1 = _floats(2, 1)
E4M3 = _floats(4, 3, (np.nan,))
E5M2 = _floats(5, 2, (np.inf, np.nan, np.nan, np.nan))
E8M0 = Codes(np.append(np.ldexp(1.0, np.arange(-127, 128)), np.nan))
_FLOAT16 = _floats(5, 10, (np.inf, *[np.nan] * 1023))


class Bits(NamedTuple):
    """Where some bits of each of a field's codes lie in a block."""

    byte: Array
    shift: Array | int
    width: int


class Field:
    """Some codes in each block. Their lowest bits are in the first of the `places`."""

    def __init__(self, codes: Codes, *places: Bits) -> None:
        self.codes = codes
        self.places = places
        self.count = len(places[0].byte)

    def read(self, blocks: Array) -> Array:
        """From bytes of shape (..., size), numbers of shape (..., count)."""
        codes = np.zeros((*blocks.shape[:-1], self.count), np.uint16)
        for byte, shift, width in reversed(self.places):
            codes = codes << width | (blocks[..., byte] >> np.uint8(shift) & 2**width - 1)
        return np.asarray(self.codes.values[codes])

    def write(self, blocks: Array, codes: Array) -> None:
        """Into bits that are 0."""
        for byte, shifts, width in self.places:
            bits = (codes & 2**width - 1).astype(np.uint8)
            for shift in np.unique(shifts).tolist():  # no byte repeats within one shift
                alike = np.broadcast_to(shifts, byte.shape) == shift
                blocks[..., byte[alike]] |= bits[..., alike] << shift
            codes = codes >> width


class Parts(NamedTuple):
    """Each weight is `level * scale - offset`. A scale and an offset serve a group of neighbours in a row."""

    levels: Array  # (rows, groups, group size)
    scales: Array  # (rows, groups, 1)
    offsets: Array

    def real(self) -> Array:
        return self.matrix(self.levels * self.scales - self.offsets)

    def matrix(self, grouped: Array) -> Array:
        rows, groups, size = self.levels.shape
        return np.broadcast_to(grouped, self.levels.shape).reshape(rows, groups * size)


@dataclass(frozen=True)
class Format:
    """Its scales are inside its blocks, or in a tensor of `scale_codes`, or else in a tensor of real numbers."""

    size: int  # bytes in a block
    elements: Field
    middle: int = 0  # the level that stands for 0
    scale: tuple[Field, ...] = ()  # factors: one for the block, and perhaps one for each group in it
    offset: tuple[Field, ...] = ()  # likewise
    scale_codes: Codes | None = None

    @property
    def block(self) -> int:
        return self.elements.count

    @property
    def has_real_scales(self) -> bool:
        return not self.scale and not self.scale_codes

    def blocks(self, data: Array) -> Array:
        return data.reshape(len(data), data.shape[1] // self.size, self.size)

    def shape(self, rows: int, columns: int) -> Shape:
        return rows, columns // self.block * self.size

    def parts(self, data: Array, scales: Array | None = None, zero_points: Array | None = None) -> Parts:
        blocks = self.blocks(data)

        def by_group(factors: tuple[Field, ...]) -> Array:
            product = np.asarray(prod(each.read(blocks) for each in factors))
            return product.reshape(len(data), prod(product.shape[1:]))

        if scales is None:
            scales = by_group(self.scale)
        elif self.scale_codes:
            scales = self.scale_codes.values[scales]
        if self.offset:
            offsets = by_group(self.offset)
        else:
            offsets = scales * (self.middle if zero_points is None else zero_points)
        group_size = blocks.shape[1] * self.block // max(scales.shape[1], 1)
        levels = self.elements.read(blocks).reshape(*scales.shape, group_size)
        return Parts(levels, scales[..., None], offsets[..., None])


def _half(byte: int) -> Field:
    return Field(_FLOAT16, Bits(np.array([byte]), 0, 8), Bits(np.array([byte + 1]), 0, 8))


def _bytes(codes: Codes, start: int, count: int) -> Field:
    return Field(codes, Bits(start + np.arange(count), 0, 8))


def _runs(start: int, count: int, width: int, run: int) -> Bits:
    """`run` codes lie in the lowest bits of as many bytes, the next in the bits above those, and so on."""
    turn, within = np.divmod(np.arange(count), run)
    stretch, layer = np.divmod(turn, 8 // width)
    return Bits(start + stretch * run + within, layer * width, width)


def _nibbles(codes: Codes, count: int) -> Field:
    return Field(codes, _runs(0, count, 4, 1))


def _six_bits(start: int, nibble: int) -> Field:
    """Q4_K's: four lie in the bytes from `start`. Four more have the spare bits of those, and a nibble further on."""
    is_late, within = np.divmod(np.arange(8), 4)
    low = Bits(np.where(is_late, 12, start) + within, is_late * 4 * nibble, 4)
    return Field(_unsigned(6), low, Bits(start + within, 4 + 2 * is_late, 2))


FORMATS: dict[FormatName, Format] = {
    "q4_0": Format(18, Field(_unsigned(4), _runs(2, 32, 4, 16)), middle=8, scale=(_half(0),)),
    "q8_0": Format(34, _bytes(_signed(8), 2, 32), scale=(_half(0),)),
    "q4_k": Format(
        144,
        Field(_unsigned(4), _runs(16, 256, 4, 32)),
        scale=(_half(0), _six_bits(4, 0)),
        offset=(_half(2), _six_bits(8, 1)),
    ),
    "q6_k": Format(
        210,
        Field(_unsigned(6), _runs(0, 256, 4, 64), _runs(128, 256, 2, 32)),
        middle=32,
        scale=(_half(208), _bytes(_signed(8), 192, 16)),
    ),
    "uint4": Format(1, _nibbles(_unsigned(4), 2), middle=8),
    "int4": Format(1, _nibbles(_signed(4), 2)),
    "mxfp4": Format(16, _nibbles(E2M1, 32), scale_codes=E8M0),
    "nvfp4": Format(8, _nibbles(E2M1, 16), scale_codes=Codes(np.append(E4M3.values[:128], [np.nan] * 128))),
    "mxfp8": Format(32, _bytes(E4M3, 0, 32), scale_codes=E8M0),
    "mxfp8_e5m2": Format(32, _bytes(E5M2, 0, 32), scale_codes=E8M0),
}
