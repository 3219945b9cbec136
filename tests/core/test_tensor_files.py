"""Tensors in files: reading and writing them, comparing them, and taking operands from them."""

import io
import zipfile

import ml_dtypes
import numpy as np
import pytest
from PIL import Image
from png import from_array

from kernelproof import BadInput, SimpleTensor
from kernelproof.cli.parser import main
from kernelproof.core.dtypes import DTYPES
from kernelproof.core.tensor_files import write_tensors
from kernelproof.datasets.cases.selection import select
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.reference.operation import OPERATIONS

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


@pytest.mark.filterwarnings("ignore:an NPY file does not name")
@pytest.mark.parametrize("suffix", [".npy", ".npz", ".bin", ".pb"])
@pytest.mark.parametrize("dtype", [each for each in DTYPES.values() if each.kind != "quantized"], ids=str)
def test_every_dtype_comes_back(tmp_path, suffix, dtype):
    for shape in ((2, 3), (), (0, 2)):
        tensor = SimpleTensor.of(dtype.round(np.arange(np.prod(shape)).reshape(shape) % 2), dtype)
        tensor.save(path := tmp_path / f"t{suffix}")
        stated = [dtype, shape] if suffix == ".bin" else [dtype] if "fnuz" in dtype.name else []
        found = SimpleTensor.load(path, *stated)
        assert (found.dtype, found.shape, found.array.tobytes()) == (dtype, shape, tensor.array.tobytes())


@pytest.mark.parametrize("names", [["x"], ["file", "allow_pickle"]])
def test_an_archive_holds_the_tensors_given_and_no_other(tmp_path, names):
    write_tensors(tmp_path / "t.npz", dict.fromkeys(names, PIXELS))
    with np.load(tmp_path / "t.npz") as archive:
        assert {name: array.tolist() for name, array in archive.items()} == dict.fromkeys(names, PIXELS.tolist())


@pytest.mark.parametrize("code", ["<f4", ">f4", ">f2", ">i8", ">u2"])
@pytest.mark.parametrize("order", "CF")
def test_either_order_of_bytes_and_of_axes(tmp_path, code, order):
    np.save(tmp_path / "t.npy", np.asarray(PIXELS, code, order=order))
    assert SimpleTensor.load(tmp_path / "t.npy").array.tolist() == PIXELS.tolist()


@pytest.mark.parametrize(("name", "channels"), [("a.PNG", 3), ("a.png", 1), ("a.ppm", 3), ("a.pgm", 1), ("a.jpg", 3)])
def test_images_come_back(tmp_path, name, channels):
    pixels = np.full_like(PIXELS, 77) if name.endswith("jpg") else PIXELS[..., :channels]
    SimpleTensor.of(pixels).save(tmp_path / name)
    assert SimpleTensor.load(tmp_path / name).array.tolist() == pixels.tolist()


def npy(array=PIXELS, header=None):
    np.save(file := io.BytesIO(), array)
    return file.getvalue().replace(*header or (b"", b""))


def npz(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("x.npy", content)
    return file.getvalue()


def png():
    Image.fromarray(PIXELS).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.npy", b"", "the file is empty"),
        ("a.npy", npy()[:20], "cut short"),
        ("a.npy", npy()[:-1], "takes 144 bytes, but its data has 143"),
        ("a.npy", npy()[:128], "its data has 0"),
        ("a.npy", npy(header=(b"(6, 8, 3), }          ", b"(6, 8, 30000000000), }")), "takes 1,440,000,000,000 bytes"),
        ("a.npy", npy(header=(b"(6, 8", b"(-6,8")), "is not a shape"),
        ("a.npy", npy(header=(b"'descr'", b"exit(1)")), "malformed"),
        ("a.npy", npy(np.array([{}])), "holds objects"),
        ("a.npy", npy(np.array([1j])), "complex128"),
        ("a.npy", b"1, 2, 3, 4, 5", "magic string"),
        ("a.npz", npz(npy())[:-9], "not a zip file"),
        ("a.npz", npz(npy(np.array([{}]))), "x.npy: it holds objects"),
        ("a.bin", bytes(143), "takes 144 bytes, but its data has 143"),
        ("a.pb", b"\x08\x03\x10\x01", "missing or unfit"),
        ("a.pb", b"\x08\x03\x10\x01\x4a\x0c\x00", "cut short"),
        ("a.out", b"x 2 3\n1 2 3\n", "line 1: expected `name rank"),
        ("a.out", b"x 1 3\n1 2\n", "line 2: x of shape (3,) has 2 values"),
        ("a.out", b"x 1 3\n", "has 0 values"),
        ("a.out", b"x 1 3\n1,5 2 3\n", "line 2"),
        ("a.png", png()[:60], "truncated"),
        ("a.ppm", b"P6 90000 90000 255 abc", "3 of the 24,300,000,000 samples"),
        ("a.csv", b"1", "does not end in one of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named(here, capsys, name, content, words):
    assert main(["compare", str(here.write("right.npy", npy())), str(here.write(name, content))]) == 4
    printed = capsys.readouterr().err
    assert f"{name}: " in printed
    assert words in printed


@pytest.fixture
def compare(tmp_path, capsys):
    def run(expected, actual, *flags):
        for name, array in (("e.npy", expected), ("a.npy", actual)):
            np.save(tmp_path / name, array)
        return main(["compare", str(tmp_path / "e.npy"), str(tmp_path / "a.npy"), *flags]), capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("", 1),
        ("--tolerance ulp=2", 0),
        ("--tolerance ulp=1", 1),
        ("--tolerance absolute=1e-6", 0),
        ("--tolerance relative=2e-7", 1),
        ("--tolerance mismatches=0.01", 0),
        ("--cosine 0.999999", 0),
        ("--mean-bias", 0),
        ("--cosine 0.9 --tolerance ulp=1", 1),
    ],
)
def test_each_limit_decides(compare, flags, code):
    actual = np.asfortranarray(expected := np.ones((700, 301), "f4"))
    actual[:, -1] += 2**-22
    found, printed = compare(expected, actual.astype(">f4"), *flags.split())
    assert (found, "2 ULP of float32" in printed, "only the last column" in printed) == (code, True, bool(code))


@pytest.mark.parametrize(
    ("expected", "actual", "flags", "code"),
    [
        ([np.nan, np.inf, 0.0], [np.nan, np.inf, -0.0], "", 0),
        ([1.0, 2], [1, np.nan], "--cosine 0.1", 1),
        ([1.0, np.inf], [1, -np.inf], "--tolerance absolute=1e300", 1),
        ([np.nan], [np.nan], "--mean-bias", 1),
        ([1.0, 1], [0.0, 0], "--cosine 0.1", 1),
        ([1.0, 0], [1.0, 1], "--cosine 0.71", 1),
        ([1.0, 0], [1.0, 1], "--cosine 0.7", 0),
        ([2**62], [2**62 + 1], "", 1),
        ([1, 2], [[1, 2]], "", 1),
        (np.ones(2, "f4"), np.ones(2, ml_dtypes.bfloat16), "", 0),
        (np.zeros(0), np.zeros(0), "", 0),
        (1.0, 2.0, "", 1),
    ],
)
def test_odd_values(compare, expected, actual, flags, code):
    assert compare(expected, actual, *flags.split())[0] == code


def test_mindspore_lites_rule_on_a_calibration_file_and_raw_outputs(here, capsys):
    """In the first tensor, 1% and 3% count, with 0.002 against a zero; the others are within the rule's own limits."""
    golden = here.write(
        "model.ms.out", b"\xef\xbb\xbfDefault/conv-op1 2 2 3\r\n1 2 0 0 100 5 \r\n\r\nprobs 1 2\r\n1e0 1\r\n"
    )
    here.write("got/Default_conv-op1.bin", np.float32([1.01, 1.94, 0.002, 9e-6, 100.0005, 5]).tobytes())
    assert main(["compare", str(golden), str(here.path / "got"), "--mean-bias", "9"]) == 1
    assert "got lacks it" in capsys.readouterr().out
    here.write("got/probs.bin", np.float32([1, 1]).tobytes())
    assert main(["compare", str(golden), str(here.path / "got")]) == 1
    assert "mean bias of all tensors: 0.699999%, against a threshold of 0.5%" in capsys.readouterr().out
    assert main(["compare", str(golden), str(here.path / "got"), "--mean-bias", "0.7"]) == 0


def operand(here, entry, op="relu"):
    (case,) = select(files=[here.write("sets/d.yaml", f"{op}: {{precommit: {{{entry}}}}}")])
    return case.id, CaseData(case, 0).inputs[0][1]


def test_an_operand_comes_from_an_image(here):
    here.write("images/a.png", png())
    data = "x.data: {file: ../images/a.png, mean: [1, 2, 3], scale: 0.5}, dtype: float32, kernel: [1, 1]"
    assert (
        operand(here, data, "max_pool2d")[1].array.tolist()
        == ((PIXELS - [1, 2, 3]) / 2).transpose(2, 0, 1)[None].tolist()
    )
    assert operand(here, f"{data}, layout: NHWC", "max_pool2d")[1].shape == (1, 6, 8, 3)
    before, tensor = operand(here, "x.data: ../images/a.png, dtype: qasymm8")
    assert tensor.array.tolist() == PIXELS.tolist()
    Image.fromarray(~PIXELS).save(here.path / "images/a.png")
    assert operand(here, "x.data: ../images/a.png, dtype: qasymm8")[0] != before


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("x.data: none.npy", "d.yaml:1: .*none.npy: No such file"),
        ("x.data: a.npy, x: [6, 8]", r"gives the shape \(6, 8, 3\), not \(6, 8\)"),
        ("x.data: {file: a.npy, stored: HWC, layout: HW}", "is not HW"),
        ("x.data: {file: a.npy, mean: [1, 2]}", "2 means or scales do not fit"),
        ("x.data: a.npy, dtype: int8", "a.npy: int8 stores whole numbers from -128"),
    ],
)
def test_data_that_does_not_fit_is_bad_input(here, entry, words):
    here.write("sets/a.npy", npy())
    with pytest.raises(BadInput, match=words):
        operand(here, entry + ", dtype: f32" * ("dtype" not in entry))


def test_a_failure_on_real_data_is_drawn_and_replays_without_its_files(here):
    here.write("a.png", png())
    np.save(here.path / "anchors.npy", np.float32([[1, 1, 4, 3], [2, 0, 7, 5]]))
    entry = "{anchors.data: anchors.npy, grid: [1, 1], backdrop: a.png, dtype: float32}"
    here.write("d.yaml", f"compute_anchors: {{precommit: {entry}}}")
    here.target("def compute_anchors(anchors, *, grid): return anchors + (anchors == 7)")
    here.command("run --target target.py --dataset d.yaml --out out", code=1)
    (line,) = here.results().values()
    assert (line["boxes"]["expected"][0], line["boxes"]["actual"][0]) == ([2, 0, 7, 5], [2, 0, 8, 5])
    here.command("report out")
    page = (here.path / "out/report.html").read_text()
    assert '<image href="data:image/jpeg;base64,' in page
    assert 'class="actual" d="M2.0 0.0H8.0V5.0H2.0Z"' in page
    (here.path / "a.png").unlink(), (here.path / "anchors.npy").unlink()
    assert "got 8.0" in here.command("replay out/repro/01-compute_anchors-values", code=1)


@pytest.mark.slow
def test_every_detection_operation_has_its_boxes(here):
    source = """
        from functools import wraps
        from kernelproof.targets.bundled import numpy_kernels
        def shifted(function):
            @wraps(function)
            def wrong(*operands, **attributes):
                found = function(*operands, **attributes)
                return (found[0] + 1, *found[1:]) if isinstance(found, tuple) else found + 1
            return wrong
        __all__ = DRAWN
        globals().update((op, shifted(getattr(numpy_kernels, op))) for op in __all__)
    """
    drawn = [name for name, each in OPERATIONS.items() if each.corners]
    assert len(drawn) == 6
    here.target(source.replace("DRAWN", str(drawn)))
    here.command("run --target target.py --bundles 0 --out out", *(f"--op={op}" for op in drawn), code=1)
    assert {line["op"] for line in here.results().values() if line.get("boxes", {}).get("expected")} == {*drawn}


def test_an_image_keeps_the_samples_that_its_file_stores(here):
    pixels = np.uint16([[[1024, 1025, 60000], [1200, 1279, 60100]]])
    from_array(pixels.reshape(1, -1), "RGB;16").save(here.path / "a.png")
    here.write("a.ppm", b"P6\n# deep\n2 1\n65535\n" + pixels.astype(">u2").tobytes())
    here.write("b.ppm", f"P3 2 1 65535\n{' '.join(map(str, pixels.flat))}\n")
    for name in ("a.png", "a.ppm", "b.ppm"):
        assert SimpleTensor.load(here.path / name).array.tolist() == pixels.tolist()
    for most, dtype in ((1023, ">u2"), (100, "u1")):
        path = here.write("a.pgm", b"P5 2 1 %d\n" % most + np.array([7, most], dtype).tobytes())
        assert SimpleTensor.load(path).array.ravel().tolist() == [7, most]
    for name in ("a.png", "a.ppm"):
        with pytest.raises(BadInput, match=f"{name}: "):
            SimpleTensor.load(here.write(name, (here.path / name).read_bytes()[:-13]))


def test_compare_sees_transparency(here):
    for alpha in (100, 200, 255):
        Image.new("RGBA", (2, 2), (1, 2, 3, alpha)).save(here.path / f"{alpha}.png")
    Image.new("RGB", (2, 2), (1, 2, 3)).save(here.path / "plain.png")
    assert main(["compare", str(here.path / "100.png"), str(here.path / "200.png")]) == 1
    assert main(["compare", str(here.path / "255.png"), str(here.path / "plain.png")]) == 0
    assert SimpleTensor.load(here.path / "100.png").shape == (2, 2, 3)


def test_calibration_values_may_have_commas_and_a_row_to_a_line(here):
    path = here.write("a.out", "x 2 2 3\n1, 2, 3,\n4,5,6\ny 1 1\n7\n")
    assert SimpleTensor.load(path, name="x").array.tolist() == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(BadInput, match=r"a\.out: line 1 is not UTF-8"):
        SimpleTensor.load(here.write("a.out", "x 1 1\n1".encode("utf-16")))


def test_an_unnamed_8_bit_type_is_not_guessed_in_silence(here):
    np.save(path := here.path / "a.npy", np.array([1], ml_dtypes.float8_e4m3fnuz))
    with pytest.warns(UserWarning, match="would double the values of float8_e4m3fnuz"):
        SimpleTensor.load(path)
    assert SimpleTensor.load(path, "float8_e4m3fnuz").real().tolist() == [1]
