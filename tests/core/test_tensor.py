"""SimpleTensor, TensorInfo and SubTensorInfo."""

import itertools
import struct

import numpy as np
import pytest
import torch

from kernelproof import BadInput, Padding, Quantization, SimpleTensor, SubTensorInfo, TensorInfo, ValidRegion
from kernelproof.core.dtypes import DTYPES
from kernelproof.core.tensor import FORMATS

PLAIN = [name for name, dtype in DTYPES.items() if dtype.kind != "quantized"]
# Storage, channels, and bytes in a pixel.
PIXELS = {
    "U8": ("uint8", 1, 1),
    "S16": ("int16", 1, 2),
    "U16": ("uint16", 1, 2),
    "S32": ("int32", 1, 4),
    "U32": ("uint32", 1, 4),
    "S64": ("int64", 1, 8),
    "U64": ("uint64", 1, 8),
    "BFLOAT16": ("bfloat16", 1, 2),
    "F16": ("float16", 1, 2),
    "F32": ("float32", 1, 4),
    "UV88": ("uint8", 2, 2),
    "YUYV422": ("uint8", 2, 2),
    "UYVY422": ("uint8", 2, 2),
    "RGB888": ("uint8", 3, 3),
    "RGBA8888": ("uint8", 4, 4),
}


@pytest.mark.parametrize(("shape", "count"), [((), 1), ((5,), 5), ((2, 3, 4), 24), ((2, 0, 3), 0)])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(("dtype", "size"), [("bool", 1), ("bfloat16", 2), ("S64", 8)])
def test_a_new_tensor_is_dense_and_zero(shape, count, channels, dtype, size):
    tensor = SimpleTensor(shape, dtype, num_channels=channels)
    assert (tensor.shape, tensor.num_elements, tensor.num_channels) == (shape, count, channels)
    assert (tensor.element_size, tensor.size) == (size * channels, size * channels * count)
    assert (tensor.padding, tensor.format, tensor.data_layout) == ((0, 0, 0, 0), None, "NCHW")
    assert bytes(tensor.data) == bytes(tensor.size)


@pytest.mark.parametrize("format", FORMATS)
def test_image_formats(format):
    image = SimpleTensor((4, 6), format=format.lower())
    assert (image.dtype.name, image.num_channels, image.element_size) == PIXELS[format]
    assert (image.format, image.num_elements, image.size) == (format, 24, 24 * image.element_size)


def test_channels_are_interleaved():
    image = SimpleTensor((2, 2), format="RGB888")
    image[1, 0] = 7, 8, 9
    assert image[2].tolist() == [7, 8, 9]
    assert bytes(image.data) == bytes([0] * 6 + [7, 8, 9] + [0] * 3)


def test_flat_indices_and_coordinates_name_the_same_elements():
    tensor = SimpleTensor((2, 3, 4), "int32", data=range(24))
    for flat, coordinates in enumerate(np.ndindex(2, 3, 4)):
        assert tensor[flat] == tensor[flat - 24] == tensor[coordinates] == tensor[np.array(coordinates)] == flat
    tensor[5], tensor[1, 2, 3] = -1, -2
    assert (tensor[0, 1, 1], tensor[23]) == (-1, -2)
    assert SimpleTensor.of(2.5)[0] == SimpleTensor.of(2.5)[()] == 2.5


@pytest.mark.parametrize("index", [6, -7, (2, 0), (0, 3), (0, 0, 0)])
def test_an_index_outside_the_tensor_is_refused(index):
    with pytest.raises(IndexError):
        SimpleTensor((2, 3), "int32")[index]


def test_raw_bytes_and_numpy_share_the_memory():
    tensor = SimpleTensor((2,), "int16")
    tensor.data[:2] = struct.pack("h", -300)
    np.asarray(tensor)[1] = 7
    np.array(tensor)[1] = 8
    assert np.asarray(tensor, float).tolist() == [-300, 7]


def test_an_array_is_shared_if_dense_and_copied_if_not():
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    dense, transposed = SimpleTensor.of(array), SimpleTensor.of(array.T)
    array[0, 0] = 9
    assert bytes(dense.data) == struct.pack("6f", 9, 1, 2, 3, 4, 5)
    assert bytes(transposed.data) == struct.pack("6f", 0, 3, 1, 4, 2, 5)
    assert SimpleTensor.of(dense) is dense


def test_a_tensor_can_be_given_another_quantization():
    tensor = SimpleTensor.of([4, 6], "qasymm8", Quantization(1.0))
    assert SimpleTensor.of(tensor, quantization=Quantization(0.5, 2)).real().tolist() == [1, 2]


def test_stored_floats_are_rounded_once():
    past_a_tie = 1 + 2.0**-8 + 2.0**-40
    tensor = SimpleTensor.of([past_a_tie, 0], "bfloat16")
    tensor[1] = past_a_tie
    assert tensor.real().tolist() == [1 + 2.0**-7] * 2


def test_stored_integers_keep_every_bit():
    assert SimpleTensor.of([1, 2**64 - 1], "uint64").array.tolist() == [1, 2**64 - 1]


@pytest.mark.parametrize("wrap", [list, np.array])
@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("uint8", 256),
        ("uint8", -1),
        ("int8", 1.5),
        ("int32", np.nan),
        ("int64", 2**63),
        ("int64", 2.0**63),
        ("bool", 2),
    ],
)
def test_an_integer_that_does_not_fit_is_refused(dtype, value, wrap):
    with pytest.raises(BadInput, match="whole numbers"):
        SimpleTensor.of(wrap([value]), dtype)
    with pytest.raises(BadInput, match="whole numbers"):
        SimpleTensor((1,), dtype)[0] = value


@pytest.mark.parametrize(
    ("dtype", "quantization", "stored"),
    [
        ("float32", None, [-300, -1.5, 0, 2.5, 1e5]),
        ("float16", None, [-300, -1.5, 0, 2.5, np.inf]),
        ("int8", None, [-128, -2, 0, 2, 127]),
        ("bool", None, [1, 1, 0, 1, 1]),
        ("qasymm8", Quantization(0.5, 10), [0, 7, 10, 15, 255]),
        ("qsymm8_per_channel", Quantization((4, 0.5, 1, 0.25, 1000), axis=0), [-75, -3, 0, 10, 100]),
    ],
)
def test_a_converting_copy_rounds_and_saturates(dtype, quantization, stored):
    source = SimpleTensor((5,), "float32", data_layout="nhwc", data=[-300, -1.5, 0, 2.5, 1e5])
    copy = source.astype(dtype, quantization)
    source[0] = 0
    assert copy.array.tolist() == stored
    assert (copy.dtype.name, copy.quantization, copy.data_layout) == (dtype, quantization, "NHWC")


def test_a_converting_copy_keeps_real_values_and_channels():
    tensor = SimpleTensor((1,), "qasymm8", num_channels=2, quantization=Quantization(0.5, 10), data=[4, 30])
    assert tensor.astype("float32").array.tolist() == [[-3, 10]]
    assert tensor.astype("qasymm8_signed", Quantization(0.25, -1)).array.tolist() == [[-13, 39]]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({}, "either a dtype or an image format"),
        ({"dtype": "uint8", "format": "U8"}, "either a dtype or an image format"),
        ({"format": "RGB88"}, "did you mean 'RGB888'"),
        ({"dtype": "uint8", "data_layout": "NHCW"}, "unknown layout"),
        ({"dtype": "uint8", "shape": (2, -1)}, "negative"),
        ({"dtype": "uint8", "num_channels": 0}, "channels"),
        ({"dtype": "uint8", "data": [1, 2]}, "2 values do not fill"),
        ({"dtype": "qasymm8"}, "needs a quantization"),
        ({"dtype": "uint8", "quantization": Quantization(1.0)}, "takes no quantization"),
    ],
)
def test_an_invalid_tensor_is_refused(arguments, complaint):
    with pytest.raises(BadInput, match=complaint):
        SimpleTensor(**{"shape": (2, 3), **arguments})


@pytest.mark.parametrize("dtype", PLAIN)
@pytest.mark.parametrize("versioned", [True, False])
def test_pytorch_shares_a_tensor_through_dlpack(dtype, versioned):
    tensor = SimpleTensor((2, 2), dtype, data=[0, 1, 1, 0])
    shared = torch.from_dlpack(tensor if versioned else tensor.__dlpack__())
    tensor[0] = 1
    del tensor
    assert shared.dtype == getattr(torch, dtype)
    assert shared.double().tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize("dtype", PLAIN)
@pytest.mark.parametrize("adopt", [SimpleTensor.from_dlpack, SimpleTensor.of])
def test_a_pytorch_tensor_is_shared(dtype, adopt):
    source = torch.tensor([[0, 1, 1], [0, 0, 1]]).to(getattr(torch, dtype))
    tensor, transposed = adopt(source), adopt(source.T)
    tensor[0] = 1
    assert tensor.dtype.name == dtype
    assert source.double().tolist() == tensor.real().tolist() == [[1, 1, 1], [0, 0, 1]]
    assert transposed.real().tolist() == [[0, 0], [1, 0], [1, 1]]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_dlpack_keeps_a_tensor_read_only(dtype):
    tensor = SimpleTensor.from_dlpack(SimpleTensor.of(np.frombuffer(bytes(8), dtype)))
    assert (tensor.dtype.name, tensor.array.flags.writeable) == (dtype, False)


def offsets(info):
    return [info.offset_element_in_bytes(index) for index in np.ndindex(info.shape)]


def offsets_in(total, cut):
    """Of the float32 elements that NumPy's `cut` leaves of a dense array of shape `total`."""
    return cut(4 * np.arange(np.prod(total, dtype=int)).reshape(total)).ravel().tolist()


@pytest.mark.parametrize("shape", [(), (5,), (3, 5), (2, 1, 3, 5)])
def test_an_info_without_padding_is_dense(shape):
    info, array = TensorInfo(shape, "F32"), np.zeros(shape, np.float32)
    assert (info.strides_in_bytes, info.total_size) == (array.strides, array.nbytes)
    assert (info.offset_first_element_in_bytes, info.padding) == (0, Padding())
    assert info.valid_region == ((0,) * len(shape), shape)


def test_an_element_holds_all_its_channels():
    info = TensorInfo((2, 5), "uint16", num_channels=3)
    assert (info.element_size, info.strides_in_bytes, info.total_size) == (6, (30, 6), 60)


@pytest.mark.parametrize(
    ("shape", "total", "inside"),
    [
        ((), (5, 7), np.s_[1:2, 4:5]),
        ((5,), (5, 11), np.s_[1, 4:9]),
        ((3, 5), (7, 11), np.s_[1:4, 4:9]),
        ((2, 3, 3, 5), (2, 3, 7, 11), np.s_[..., 1:4, 4:9]),
    ],
)
def test_padding_surrounds_each_plane(shape, total, inside):
    info = TensorInfo(shape, "float32")
    info.extend_padding(Padding(top=1, right=2, bottom=3, left=4))
    assert offsets(info) == offsets_in(total, lambda array: array[inside])
    assert (info.total_size, info.row_size) == (4 * np.prod(total), 4 * total[-1])


def test_padding_only_grows():
    info = TensorInfo((3, 5), "uint8")
    grew = [info.extend_padding(each) for each in [(1, 2, 0, 0), (1, 1, 0, 0), (0, 0, 0, 3)]]
    assert (grew, info.padding) == ([True, False, True], (1, 2, 0, 3))
    assert info.offset_element_in_bytes((-1, -3)) == 0


def test_an_empty_info_needs_no_memory():
    info = TensorInfo((2, 0, 3), "float32")
    info.extend_padding((1, 1, 1, 1))
    assert (info.total_size, info.offset_first_element_in_bytes) == (0, 0)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("steps", [(1, 1, 1), (2, 1, 3), (-1, 1, -2)])
def test_order_and_steps_match_a_numpy_view(order, steps):
    info = TensorInfo((2, 3, 4), "float32", order=order, steps=steps)
    total = [(info.shape[axis] - 1) * abs(steps[axis]) + 1 for axis in order]
    cut = tuple(slice(None, None, step) for step in steps)
    assert offsets(info) == offsets_in(total, lambda array: array.transpose(np.argsort(order))[cut])
    assert info.total_size == 4 * np.prod(total)


def test_a_step_of_zero_repeats_an_axis():
    info = TensorInfo((2, 3, 2), "float32", steps=(1, 0, 1))
    assert offsets(info) == offsets_in((2, 1, 2), lambda array: np.broadcast_to(array, info.shape))
    assert info.total_size == 16


def test_a_clone_is_independent():
    parent = TensorInfo((4, 6), "float32")
    parent.valid_region = ValidRegion((1, 1), (2, 3))
    for info in (parent, SubTensorInfo(parent, (2, 2), (1, 1))):
        clone = info.clone()
        assert (offsets(clone), clone.valid_region, clone.dtype) == (offsets(info), info.valid_region, info.dtype)
        assert clone.extend_padding((1, 1, 1, 1))
        assert info.padding == Padding()


def test_a_sub_tensor_is_a_window_in_its_parent():
    parent = TensorInfo((3, 6, 7), "float32")
    outer = SubTensorInfo(parent, (2, 4, 5), (1, 2, 1))
    inner = SubTensorInfo(outer, (1, 2, 3), (1, 1, 2))
    assert inner.strides_in_bytes == outer.strides_in_bytes == parent.strides_in_bytes
    assert offsets(outer) == offsets_in(parent.shape, lambda array: array[1:, 2:, 1:6])
    assert offsets(inner) == offsets_in(parent.shape, lambda array: array[2:, 3:5, 3:6])


def test_a_sub_tensor_forwards_padding_and_its_siblings_follow():
    parent = TensorInfo((4, 6), "float32")
    left, right = SubTensorInfo(parent, (4, 2), (0, 0)), SubTensorInfo(parent, (4, 4), (0, 2))
    assert left.extend_padding((1, 2, 0, 3))
    assert not right.extend_padding((1, 0, 0, 0))
    assert parent.padding == right.padding == (1, 2, 0, 3)
    assert offsets(right) == offsets_in((5, 11), lambda array: array[1:, 5:9])
    assert (right.total_size, right.row_size) == (220, 44)


def test_extend_parent_grows_it_to_hold_the_window():
    parent = TensorInfo((0, 0), "float32")
    first = SubTensorInfo(parent, (3, 2), (0, 0), extend_parent=True)
    second = SubTensorInfo(parent, (2, 3), (0, 2), extend_parent=True)
    SubTensorInfo(second, (2, 4), (0, 1), extend_parent=True)
    assert (parent.shape, second.shape, parent.valid_region.shape) == ((3, 7), (2, 5), (3, 7))
    assert offsets(first) == offsets_in((3, 7), lambda array: array[:, :2])


def test_growth_stops_at_a_window_that_may_not_extend_its_own_parent():
    parent = TensorInfo((4,), "float32")
    window = SubTensorInfo(parent, (2,), (1,))
    with pytest.raises(BadInput, match="outside its parent"):
        SubTensorInfo(window, (4,), (0,), extend_parent=True)
    assert (parent.shape, window.shape) == ((4,), (2,))


@pytest.mark.parametrize(
    ("shape", "coordinates", "extend_parent"),
    [
        ((5, 6), (0, 0), False),
        ((2, 2), (2, 5), False),
        *itertools.product([(2, 2)], [(-1, 9), (0,), (0, 0, 0)], [False, True]),
        *itertools.product([(2,), (-1, 9)], [(1, 0)], [False, True]),
    ],
)
def test_a_window_outside_its_parent_is_refused(shape, coordinates, extend_parent):
    parent = TensorInfo((4, 6), "float32")
    with pytest.raises(BadInput, match=r"outside its parent of shape \(4, 6\)"):
        SubTensorInfo(parent, shape, coordinates, extend_parent=extend_parent)
    assert parent.shape == (4, 6)


@pytest.mark.parametrize(
    ("region", "complaint"),
    [
        (((0, 0), (3, 5)), "outside shape"),
        (((-1, 1), (1, 1)), "outside shape"),
        (((1,), (1,)), "outside shape"),
        (((0, 0), (2, 2)), "outside the parent's"),
        (((1, 1), (2, 2)), "outside the parent's"),
    ],
)
def test_a_valid_region_must_lie_in_the_window_and_in_the_parents(region, complaint):
    parent = TensorInfo((4, 6), "float32")
    parent.valid_region = ((0, 2), (3, 4))
    window = SubTensorInfo(parent, (3, 4), (1, 1))
    window.valid_region = ((0, 1), (2, 3))
    with pytest.raises(BadInput, match=complaint):
        window.valid_region = region
    assert window.valid_region == ValidRegion((0, 1), (2, 3))


def test_a_window_is_valid_only_where_its_parent_is():
    parent = TensorInfo((4, 6), "float32")
    parent.valid_region = ((0, 2), (3, 4))
    assert SubTensorInfo(parent, (3, 4), (1, 1)).valid_region == ((0, 1), (2, 3))
    assert SubTensorInfo(parent, (1, 1), (3, 0)).valid_region.shape == (0, 0)


@pytest.mark.parametrize(
    ("misuse", "complaint"),
    [
        (lambda: TensorInfo((2, -1), "uint8"), "negative"),
        (lambda: TensorInfo((2, 3), "uint8", num_channels=0), "channels"),
        (lambda: TensorInfo((2, 3), "uint8", order=(0, 0)), "each axis once"),
        (lambda: TensorInfo((2, 3), "uint8", steps=(1,)), "step"),
        (lambda: TensorInfo((2, 3), "uint8").extend_padding((0, -1, 0, 0)), "none negative"),
        (lambda: TensorInfo((2, 3), "uint8").extend_padding((1, 1)), "top, right, bottom and left"),
        (lambda: TensorInfo((2, 3), "uint8").offset_element_in_bytes((1,)), "do not match shape"),
    ],
)
def test_an_invalid_info_is_refused(misuse, complaint):
    with pytest.raises(BadInput, match=complaint):
        misuse()
