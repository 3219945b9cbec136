"""Tensors in files that came from elsewhere. A large one is mapped, not read. docs/models.md lists the formats."""

import ast
import mmap
import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from kernelproof.core import linux
from kernelproof.core.dtypes import DTYPES, MAX_RANK, Array, DType, Shape
from kernelproof.core.errors import BadInput, located, require
from kernelproof.core.files import decoded

MAX_UNPACKED = 16 << 30  # bytes, of a member of an archive
MAX_PARSED = 2 << 30  # bytes, of a file that cannot be mapped
CALIBRATION = (".out", ".txt")
IMAGES = (".png", ".jpg", ".jpeg", ".ppm", ".pgm")
_NETPBM = re.compile(rb"P([2356])" + 3 * rb"(?:\s|#[^\n]*\n)+(\d{1,9})" + rb"\s")

Tensors = dict[str, Array]  # a file's only tensor may have no name


class Form(NamedTuple):
    """What the user says of a file that does not say it itself."""

    shape: Shape | None = None
    dtype: DType | None = None
    alpha: bool = False  # whether an image that is not opaque keeps that channel


def _checked(shape: Any) -> Shape:
    sizes = isinstance(shape, tuple) and all(type(size) is int and size >= 0 for size in shape)
    require(sizes and len(shape) <= MAX_RANK, f"{shape!r:.60} is not a shape of rank {MAX_RANK} or less")
    require(prod(max(size, 1) for size in shape) < 2**58, f"the shape {shape} is too large for any tensor")
    return tuple(shape)


def _mapped(file: IO[bytes], shape: Any, dtype: np.dtype[Any], order: Any = "C") -> Array:
    """From here to the end of the file."""
    start, wanted = file.tell(), prod(shape := _checked(shape)) * dtype.itemsize
    found = file.seek(0, 2) - start
    require(found == wanted, f"{dtype.name} of shape {shape} takes {wanted:,} bytes, but its data has {found:,}")
    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if wanted else b""
    return np.ndarray(shape, dtype, content, start if wanted else 0, order=order)


def forget(array: Array) -> None:
    """Give back the pages that reading a mapped tensor has brought in."""
    owner = array.base.base if isinstance(array.base, np.ndarray) else array.base
    if isinstance(owner, mmap.mmap):
        linux.drop_pages(owner)


def _npy(file: IO[bytes], form: Form) -> Tensors:
    """NumPy's own reader refuses what it writes for float8_e5m2, and does not map a member of an archive."""
    width = 2 if np.lib.format.read_magic(file)[0] == 1 else 4
    length = int.from_bytes(file.read(width), "little")
    require(length < 10_000 and len(text := file.read(length)) == length, "its header is cut short, or too long")
    header = ast.literal_eval(text.decode("latin-1"))
    code = header["descr"]
    require(isinstance(code, str) and "O" not in code, "it holds objects or records, not numbers")
    dtype = DTYPES["float8_e5m2"].storage if code[1:] == "f1" else np.dtype(code)
    if code[1:2] == "V":  # which is all that NumPy writes for bfloat16 and float8_e4m3fn
        usual = DTYPES["bfloat16" if dtype.itemsize == 2 else "float8_e4m3fn"]
        stated = form.dtype if form.dtype and form.dtype.size == dtype.itemsize else None
        if not stated and usual.size == 1:
            warnings.warn(
                "an NPY file does not name its 8-bit type. It is read as float8_e4m3fn, which would double the "
                "values of float8_e4m3fnuz; state the dtype to confirm it",
                stacklevel=1,
            )
        dtype = (stated or usual).storage
    array = _mapped(file, header["shape"], dtype, "F" if header["fortran_order"] else "C")
    return {"": array.byteswap() if code == ">V2" else array}


def _npz(file: IO[bytes], form: Form) -> Tensors:
    found = {}
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            with located(member.filename), archive.open(member) as packed, tempfile.TemporaryFile() as unpacked:
                require(member.file_size <= MAX_UNPACKED, f"it is past the limit of {MAX_UNPACKED >> 30} GiB")
                shutil.copyfileobj(packed, unpacked)
                unpacked.seek(0)
                found[member.filename.removesuffix(".npy")] = _npy(unpacked, form)[""]
    return found


def _raw(file: IO[bytes], form: Form) -> Tensors:
    if form.shape is None or form.dtype is None:
        raise BadInput("a raw file needs a shape and a dtype")
    return {"": _mapped(file, form.shape, form.dtype.storage)}


def _whole(file: IO[bytes]) -> bytes:
    require(file.seek(0, 2) <= MAX_PARSED, f"it is past the limit of {MAX_PARSED >> 30} GiB")
    file.seek(0)
    return file.read()


def needs_onnx() -> Any:
    try:
        import onnx
    except ImportError:
        raise BadInput("ONNX files need `pip install onnx` (the `models` extra)") from None
    return onnx


def from_proto(tensor: Any, folder: Path) -> Array:
    onnx = needs_onnx()
    _checked(tuple(tensor.dims))
    try:
        return np.asarray(onnx.numpy_helper.to_array(tensor, str(folder)))
    except (onnx.checker.ValidationError, OSError, ValueError, TypeError, KeyError) as error:
        raise BadInput(
            f"the data of {tensor.name!r}, of shape {tuple(tensor.dims)}, is missing or unfit: {error}"
        ) from None


def _proto(file: IO[bytes], form: Form) -> Tensors:
    parse = needs_onnx().load_tensor_from_string
    from google.protobuf.message import DecodeError

    try:
        tensor = parse(_whole(file))
    except DecodeError:
        raise BadInput("it is not an ONNX TensorProto, or is cut short") from None
    return {tensor.name: from_proto(tensor, Path(file.name).parent)}


def _calibration(file: IO[bytes], form: Form) -> Tensors:
    """MindSpore Lite's: a line `name rank d0 d1 ...`, and then the values, on any number of lines."""
    lines = ((number, line) for number, line in enumerate(decoded(_whole(file)).splitlines(), 1) if line.strip())
    found: Tensors = {}
    for number, line in lines:
        name, *sizes = line.split()
        fits = sizes and all(size.isdecimal() for size in sizes) and int(sizes[0]) == len(sizes) - 1
        require(fits, f"line {number}: expected `name rank d0 d1 ...`, not {line:.60}")
        require(name not in found, f"line {number}: {name} is given twice")
        shape = _checked(tuple(map(int, sizes[1:])))
        rows, count = [np.zeros(0, np.float32)], 0
        while count < prod(shape) and (row := next(lines, None)):
            number, text = row
            with located(f"line {number}, after {count:,} of the {prod(shape):,} values of {name}"), _explained():
                rows.append(np.fromstring(text.replace(",", " "), np.float32, sep=" "))
            count += rows[-1].size
        require(count == prod(shape), f"line {number}: {name} of shape {shape} has {count:,} values")
        found[name] = np.concatenate(rows).reshape(shape)
    return found


def _image(file: IO[bytes], form: Form) -> Tensors:
    """As rows, columns and channels: grey, or red, green and blue. Each sample is as the file stores it."""
    from PIL import Image, ImageOps

    if header := _NETPBM.match(file.read(4096)):
        return {"": _netpbm(file, header)}
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(file, formats=["PNG", "JPEG", "PPM"])
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise BadInput(str(error)) from None
    require(image.mode != "F", "it holds floats, as an image does not")
    if image.format == "PNG" and _whole(file)[24] == 16:  # the depth, in the header that every PNG starts with
        pixels = _deep_png(file)
    else:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        pixels = np.asarray(ImageOps.exif_transpose(image).convert(f"{mode}A" if image.has_transparency_data else mode))
    pixels = np.atleast_3d(pixels)
    has_alpha = pixels.shape[2] in (2, 4)
    if has_alpha and not (form.alpha and pixels[..., -1].min() < np.iinfo(pixels.dtype).max):
        pixels = pixels[..., :-1]
    return {"": pixels}


def _deep_png(file: IO[bytes]) -> Array:
    import png

    file.seek(0)
    try:
        width, height, rows, _ = png.Reader(file=file).read()
        return np.array([*rows], np.uint16).reshape(height, width, -1)
    except png.Error as error:
        raise BadInput(str(error)) from None


def _netpbm(file: IO[bytes], header: re.Match[bytes]) -> Array:
    """Pillow would rescale it to 8 or 16 bits."""
    kind, width, height, most = map(int, header.groups())
    require(0 < most < 1 << 16, f"its largest value, {most}, is not from 1 to 65535")
    shape, dtype = _checked((height, width, 3 if kind in (3, 6) else 1)), np.dtype(">u2" if most > 255 else "u1")
    content = _whole(file)[header.end() :]
    if kind > 3:
        samples = np.frombuffer(content, dtype, min(prod(shape), len(content) // dtype.itemsize))
    else:
        samples = np.fromstring(re.sub(rb"#.*", b"", content), np.int64, sep=" ")
    require(samples.size == prod(shape), f"it has {samples.size:,} of the {prod(shape):,} samples of {shape}")
    require(((samples >= 0) & (samples <= most)).all(), f"it has samples past its largest value, {most}")
    return samples.astype(dtype.newbyteorder("=")).reshape(shape)


READERS: dict[str, Callable[[IO[bytes], Form], Tensors]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".bin": _raw,
    ".pb": _proto,
    **dict.fromkeys(CALIBRATION, _calibration),
    **dict.fromkeys(IMAGES, _image),
}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(error.strerror or str(error)) from None
    except (SyntaxError, KeyError, TypeError, RecursionError, MemoryError) as error:
        raise BadInput(f"its header is broken: {error!r:.80}") from None
    except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(str(error)) from None


def _suffix(path: Path) -> str:
    require(path.suffix.lower() in READERS, f"the name does not end in one of {', '.join(READERS)}")
    return path.suffix.lower()


def read_tensors(path: Path, form: Form = Form()) -> Tensors:  # noqa: B008
    with located(path), _explained(), path.open("rb") as file:
        require(file.peek(1) or (form.shape and not prod(form.shape)), "the file is empty")
        found = READERS[_suffix(path)](file, form)
        require(found, "it holds no tensor")
        for array in found.values():
            require(array.dtype.name in DTYPES, f"it holds {array.dtype.name}, which is no dtype of kernelproof's")
    return found


def read_tensor(path: Path, form: Form = Form(), name: str = "") -> Array:  # noqa: B008
    """In this machine's byte order."""
    found = read_tensors(path, form)
    name = next(iter(found)) if len(found) == 1 and not name else name
    require(name in found, f"{path}: name one of its tensors: {', '.join(found)}")
    return found[name].astype(found[name].dtype.newbyteorder("="), copy=False)


def _write_npz(file: IO[bytes], tensors: Mapping[str, Array]) -> None:
    """`np.savez` mixes up its own keywords with tensors' names, and which it has depends on the version."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in tensors.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def write_tensors(path: Path, tensors: Mapping[str, Array]) -> None:
    with located(path), _explained():
        suffix, ((name, array), *others) = _suffix(path), tensors.items()
        require(not others or suffix in (".npz", *CALIBRATION), "this kind of file holds only one tensor")
        if suffix in IMAGES:
            from PIL import Image

            fits = array.dtype == np.uint8 and array.ndim in (2, 3) and array.shape[2:] in ((), (1,), (3,))
            require(fits, "an image is uint8, as rows, columns and 1 or 3 channels")
            Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array).save(path)
            return
        with path.open("wb") as file:
            if suffix == ".npy":
                np.save(file, array)
            elif suffix == ".npz":
                _write_npz(file, tensors)
            elif suffix in CALIBRATION:
                for name, array in tensors.items():
                    lines = (name, array.ndim, *array.shape), array.astype(np.float32).flat
                    file.write("".join(" ".join(map(str, line)) + "\n" for line in lines).encode())
            else:
                is_raw = suffix == ".bin"
                file.write(
                    array.tobytes() if is_raw else needs_onnx().numpy_helper.from_array(array, name).SerializeToString()
                )
