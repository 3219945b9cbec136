"""A model's inputs: from files, or drawn."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from kernelproof.core.conversion import convert
from kernelproof.core.dtypes import MAX_ELEMENTS, Array, Shape
from kernelproof.core.errors import choose, located, require
from kernelproof.core.stored import Stored
from kernelproof.core.tensor import SimpleTensor
from kernelproof.core.tensor_files import read_tensors
from kernelproof.datasets.data.chance import Random
from kernelproof.models.network import Model, Port, Values

USUAL_SIZE = 32  # of a symbolic dimension other than the first


def _samples(model: Model, arguments: Sequence[str]) -> Iterator[dict[str, Stored]]:
    """Files go to the inputs by name or in order. One for an input that has one already starts another sample."""
    sample: dict[str, Stored] = {}
    for argument in arguments:
        name, _, file = argument.partition("=") if not Path(argument).exists() else ("", "", "")
        if file:
            given = {choose("input", name, model.ports): Stored(file)}
        elif argument.lower().endswith(".npz") and len(names := read_tensors(Path(argument))) > 1:
            with located(argument):
                given = {choose("input", each, model.ports): Stored(argument, each) for each in names}
        else:
            require(model.ports, "the model has no input")
            given = {
                next((each for each in model.ports if each not in sample), next(iter(model.ports))): Stored(argument)
            }
        if given.keys() & sample.keys():
            yield sample
            sample = {}
        sample |= given
    yield sample


def _read(data: Stored, port: Port, sizes: dict[str, int], scaling: Mapping[str, Any]) -> Array:
    shape: Any = tuple(sizes.get(str(each), each) for each in port.shape)
    if data.is_image:
        first = len(shape) > 2 and shape[-3] in (1, 3) and shape[-1] not in (1, 3)
        data = Stored(data.file, layout=("NCHW" if first else "NHWC")[-len(shape) :] if shape[2:] else "HW", **scaling)
    elif data.file.lower().endswith(".bin"):
        require(all(isinstance(each, int) for each in shape), f"{data.file}: a raw file needs --dim for {shape}")
        data = Stored(data.file, shape=shape)
    array = data.read(port.dtype)
    with located(data.file):
        pairs = zip(port.shape, array.shape, strict=False)
        fits = all((sizes.setdefault(each, size) if isinstance(each, str) else each) == size for each, size in pairs)
        require(fits and array.ndim == len(shape), f"it gives the shape {array.shape}, but the model takes {shape}")
        if port.quantization and array.dtype != port.dtype.storage:
            return port.dtype.round(port.quantization.to_steps(array.astype(np.float64)))
        return SimpleTensor.of(array, port.dtype.storage).array


def _drawn(port: Port, shape: Shape, random: Random) -> Array:
    """Other integers are most often masks or counts, for which 1 is safe."""
    require(prod(shape) <= MAX_ELEMENTS, f"an input of shape {shape} is past the limit of {MAX_ELEMENTS:,} elements")
    if port.table:
        return random.below(port.table, shape).astype(port.dtype.storage)
    if port.dtype.kind == "float":
        return port.dtype.round(random.uniform(-2, 2, shape))
    is_pixels = port.dtype.kind != "bool" and (port.quantization or port.dtype.size == 1)
    return port.dtype.round(random.uniform(*port.dtype.limits, shape) if is_pixels else np.ones(shape))


def feeds(
    model: Model, dims: Mapping[str, str], files: Sequence[str] = (), scaling: Mapping[str, Any] = {}, seed: int = 0
) -> list[Values]:
    symbols = sorted({each for port in model.ports.values() for each in port.shape if isinstance(each, str)})
    with located("--dim"):
        stated = {choose("dimension", name, symbols): convert(size, int) for name, size in dims.items()}
        require(min(stated.values(), default=1) > 0, "a size is 1 or more")
    found, random = [], Random(seed)
    for sample in _samples(model, files):
        sizes = dict(stated)
        feed = {name: _read(data, model.ports[name], sizes, scaling) for name, data in sample.items()}
        for name, port in ((name, port) for name, port in model.ports.items() if name not in feed):
            for axis, symbol in enumerate(port.shape):
                if isinstance(symbol, str) and symbol not in sizes:
                    sizes[symbol] = USUAL_SIZE if axis else 1
                    print(f"note: {symbol} is {sizes[symbol]}; set it with --dim", file=sys.stderr)
            if sample:
                print(f"note: no file is given for {name}, so it is drawn", file=sys.stderr)
            feed[name] = _drawn(
                port, tuple(sizes[each] if isinstance(each, str) else each for each in port.shape), random
            )
        found.append(feed)
    return found
