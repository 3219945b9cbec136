"""A model's layers map to the operations that its own runtime computes, and a faulty kernel's layers are named."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest
from ai_edge_litert import interpreter
from onnx import numpy_helper, parser
from PIL import Image
from tflite_models import Builder, mobile_network

from kernelproof import BadInput
from kernelproof.cli import main
from kernelproof.datasets.cases.loader import NETWORKS
from kernelproof.datasets.cases.selection import select
from kernelproof.models.feeding import feeds
from kernelproof.models.network import pass_through, walk
from kernelproof.models.reading import read_model

NETWORK = """
    <ir_version: 8, opset_import: ["": {opset}]>
    tiny (float[batch, 3, side, 12] image, int64[batch, 2] words) => (float[batch, 7] scores) {{
        [stem] a = Conv<pads = [1, 0, 1, 1], strides = [2, 1]>(image, w1)
        [first] b = Relu(a)
        [pointwise] c = Conv(b, w2)
        [odd] d = Softsign(c)
        [old] e = Softmax<axis = 2>(d)
        [second] f = Relu(e)
        [pool] g = GlobalMaxPool(f)
        [flat] h = Flatten(g)
        [dense] i = Gemm<transB = 1>(h, w3, bias)
        [embed] j = Gather(table, words)
        [fold] k = ReduceMean<axes = [1], keepdims = 0>(j)
        [sum] scores = Add(i, k)
    }}
"""
SHAPES = {"w1": (4, 3, 3, 2), "w2": (5, 4, 1, 1), "w3": (7, 5), "bias": (7,), "table": (50, 7)}
SWAPPED = """
    from kernelproof.targets.bundled import numpy_kernels
    __all__ = numpy_kernels.__all__
    globals().update({name: getattr(numpy_kernels, name) for name in __all__})
    del DTYPES
    def relu(x):
        return np.abs(x) + 1
"""


def tiny(here, opset=13, **saving):
    model, random = parser.parse_model(NETWORK.format(opset=opset)), np.random.default_rng(0)
    model.graph.initializer.extend(
        numpy_helper.from_array(random.normal(size=shape).astype("f4"), name) for name, shape in SHAPES.items()
    )
    onnx.save(model, here.path / "tiny.onnx", **saving)
    return here.path / "tiny.onnx"


@pytest.mark.parametrize("opset", [11, 13])
def test_the_mapped_onnx_model_gives_its_runtimes_answer(here, opset):
    model = read_model(path := tiny(here, opset))
    (feed,) = feeds(model, {"batch": "2", "side": "9"})
    reasons = {
        layer.name: pass_through(model, layer, (last := values), lambda bound: None)
        for layer, (values,) in walk(model, feed)
    }
    assert [name for name, reason in reasons.items() if reason] == ["odd"]
    assert len(np.unique(feed["words"])) > 1
    np.testing.assert_allclose(last["scores"], onnxruntime.InferenceSession(path).run(None, feed)[0], rtol=1e-4)


SCALES = "<float[4] s = {1, 1, 2, 3}>"
LSTM = 'hidden_size = 2, activations = ["Sigmoid", "Tanh", "Tanh"]'
# The opset, the inputs, any constants, and the node.
FORMS = [
    (7, "float[1,2,5,7] x", "", 'Upsample<scales = [1.0, 1.0, 2.0, 3.0], mode = "linear">(x)'),
    (9, "float[1,2,5,7] x", SCALES, 'Upsample<mode = "linear">(x, s)'),
    (10, "float[1,2,5,7] x", SCALES, "Resize(x, s)"),
    (10, "float[1,2,6,8] x", "<float[4] s = {1, 1, 0.5, 0.75}>", "Resize(x, s)"),
    (11, "float[1,2,5,7] x", "<float[0] r = {}, float[4] s = {1, 1, 2, 3}>", 'Resize<mode = "linear">(x, r, s)'),
    (12, "float[1,2,5,7] x", "<float[0] r = {}, int64[4] n = {1, 2, 8, 4}>", "Resize(x, r, r, n)"),
    (13, "float[1,2,5] x", "<float[3] s = {1, 1, 4}>", 'Resize<mode = "linear">(x, , s)'),
    (
        18,
        "float[1,1,4,8] x",
        "<int64[2] n = {4, 4}>",
        'Resize<axes = [2, 3], keep_aspect_ratio_policy = "not_larger">(x, , , n)',
    ),
    (10, "float[2,3] x", "", "Pad<pads = [1, 0, 2, 1], value = 0.5>(x)"),
    (9, "float[2,7] x", "", "y, i = TopK<k = 3>(x)"),
    (9, "float[4,7] x", "", "Slice<starts = [1], ends = [-2], axes = [1]>(x)"),
    (11, "float[1,9,4] b, float[1,2,9] c", "<int64[1] n = {5}, float[1] u = {0.3}>", "NonMaxSuppression(b, c, n, u)"),
    (14, "float[3,1,4] x, float[1,8,4] w, float[1,8,2] r", "", f"LSTM<{LSTM}>(x, w, r)"),
    (16, "float[1,2,5,7] x, float[1,3,4,2] g", "", 'GridSample<mode = "bilinear">(x, g)'),
    (13, "float[2,3,7] x", "", "GlobalAveragePool(x)"),
    (13, "float[2,3,2,4,5] x", "", "GlobalAveragePool(x)"),
    (13, "float[3] a, float[3] b, float[2,3] c", "", "Sum(a, b, c)"),
    (13, "float[3] a, float[2,1] b, float[3] c", "", "Max(a, b, c)"),
    (10, "float[2,3] x", "", "y, mask = Dropout<ratio = 0.3>(x)"),
    (13, "float[2,3] x", "<float r = {0.3}>", "Dropout(x, r)"),
    (14, "float[2,3,4] x", "<int64 k = {1}>", "Trilu<upper = 0>(x, k)"),
    (13, "float[2,3] x", "", "IsNaN(x)"),
    (
        19,
        "float[1,1,5,5] x",
        "",
        "MaxPool<kernel_shape = [2, 2], strides = [3, 3], pads = [1, 1, 1, 1], ceil_mode = 1>(x)",
    ),
]


def one_node(here, opset, inputs, constants, node):
    node = node if node.startswith("y, ") else f"y = {node}"
    model = parser.parse_model(
        f'<ir_version: 8, opset_import: ["": {opset}]> g ({inputs}) => (y) {constants} {{{node}}}'
    )
    return here.write("one.onnx", model.SerializeToString())


def mapped(path):
    """Why its one layer was not mapped, if it was not; the output; and the inputs."""
    model = read_model(path)
    (feed,) = feeds(model, {})
    model.start(feed)
    values = {**model.constants, **feed}
    return pass_through(model, model.layers[0], values, lambda bound: None), values.get("y"), feed


@pytest.mark.parametrize("form", FORMS, ids=lambda form: f"{re.search('[A-Z][A-Za-z]+', form[3])[0]}-{form[0]}")
def test_each_form_of_a_node_gives_its_runtimes_answer(here, form):
    reason, ours, feed = mapped(path := one_node(here, *form))
    assert reason == ""
    np.testing.assert_allclose(ours, onnxruntime.InferenceSession(path).run(None, feed)[0], atol=2e-6, strict=True)


def test_a_resize_whose_scale_is_not_ours_is_not_mapped(here):
    node = 'Resize<axes = [2, 3], mode = "linear", keep_aspect_ratio_policy = "not_larger">(x, , , n)'
    assert "scale is not the ratio" in mapped(one_node(here, 18, "float[1,1,5,7] x", "<int64[2] n = {4, 4}>", node))[0]


@pytest.mark.parametrize(("dtype", "bias", "scale"), [("float32", "float32", None), ("int16", "int64", 2**-14)])
def test_8_bit_weights_beside_wider_data_give_litert_s_answer(here, dtype, bias, scale):
    b = Builder()
    x, y = b.tensor("x", [2, 16], dtype, scale), b.tensor("y", [2, 5], dtype, scale and 8 * scale)
    w = b.tensor("w", [5, 16], "int8", 2**-7, data=b.random.integers(-127, 128, (5, 16)))
    c = b.tensor("c", [5], bias, scale and scale / 128, data=b.random.normal(size=5) / (scale / 128 if scale else 1))
    b.graph.inputs, b.graph.outputs = [x], [b.layer("FULLY_CONNECTED", [x, w, c], y, "FullyConnected")]
    reason, ours, feed = mapped(path := here.write("m.tflite", b.content()))
    (model := read_model(path)).start(feed)
    (theirs,) = model.evaluate(model.layers[0], [])
    assert reason == ""
    assert np.abs(ours - theirs.astype(float)).max() < (1.5 if scale else 0.05) < np.std(theirs) / 10


@pytest.mark.parametrize(
    ("nodes", "code", "words"),
    [
        ("y = Softsign(a)", 5, "not checked: Softsign, 1 layer"),
        ("y = Tanh(a)", 5, "not checked: Tanh, 1 layer(s) such as 'Tanh 2': unsupported"),
        ("s = Shape(a) t = Abs(s) y = Reshape(a, t)", 0, "not computing on data: 3 layers"),
    ],
)
def test_a_skipped_layer_that_computes_is_never_green(here, capsys, nodes, code, words):
    text = f'<ir_version: 8, opset_import: ["": 17]> g (float[3] x) => (y) {{a = Relu(x) {nodes}}}'
    path = here.write("m.onnx", parser.parse_model(text).SerializeToString())
    command = ["model", str(path), "--in-process", "--target", str(here.target("def relu(x): return np.maximum(x, 0)"))]
    assert main(command) == code
    assert words in capsys.readouterr().out
    assert main([*command, "--allow-untested"]) == 0


def test_each_mapped_tflite_layer_gives_litert_s_answer(here):
    model = read_model(here.write("m.tflite", content := mobile_network().content()))
    (feed,) = feeds(model, {})
    kernels = interpreter.OpResolverType.BUILTIN_REF
    theirs = interpreter.Interpreter(
        model_content=content, experimental_op_resolver_type=kernels, experimental_preserve_all_tensors=True
    )
    theirs.allocate_tensors()
    theirs.set_tensor(0, feed["image"])
    theirs.invoke()
    right = {each["name"]: theirs.get_tensor(each["index"]) for each in theirs.get_tensor_details() if each["name"]}
    model.start(feed)
    for layer in model.layers:
        values = dict(right)
        assert bool(pass_through(model, layer, values, lambda bound: None)) == (layer.kind == "REVERSE_V2")
        assert len(np.unique(right[layer.name])) > 4
        assert np.abs(values[layer.name].astype(float) - right[layer.name]).max() <= 1, layer.name


@pytest.mark.slow_except(target=["litert"])
@pytest.mark.parametrize(
    ("target", "name", "passes"),
    [
        ("native", "tiny.onnx", 11),
        ("onnxruntime", "tiny.onnx", 11),
        ("litert", "m.tflite", 13),
        ("native", "m.tflite", 13),
    ],
)
def test_a_right_target_passes(here, target, name, passes):
    tiny(here), here.write("m.tflite", mobile_network().content())
    assert "not checked: " in here.command(f"model {name} --target {target} --out out --allow-untested")
    results = here.results().values()
    assert len({line["layer"] for line in results if line["status"] == "pass"}) == passes
    assert max(line["end_to_end"] for line in results) < (0.2 if "tflite" in name else 1e-5)


def test_exactly_the_faulty_layers_are_named(here):
    tiny(here), here.target(SWAPPED)
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)).save(here.path / "a.png")
    np.save(here.path / "words.npy", [[3, 4]])
    flags = "--input a.png --input words=words.npy --input a.png --mean 128 --scale 0.01,0.02,0.01"
    printed = here.command(f"model tiny.onnx --target target.py {flags} --out out", code=1)
    assert re.findall("FAULTY (.*)", printed) == ["first (Relu)", "second (Relu)"]
    assert "no file is given for words" in printed
    errors = {line["layer"]: line["end_to_end"] for line in here.results().values()}
    assert errors["stem"] < 1e-6 < 0.01 < errors["sum"]

    bundle = here.path / "out/repro/01-first"
    assert np.load(bundle / "input_x.npy").shape == (1, 4, 4, 12)
    here.command("replay", bundle, code=1)
    here.command("replay --target numpy", bundle)
    here.command("report out")
    failed = next(id for id, line in here.results().items() if line["status"] == "fail")
    assert " 1 failed" in here.command(f"model tiny.onnx --target target.py {flags} --case {failed}", code=1)


@pytest.mark.slow_except(name=["tiny.onnx"])
@pytest.mark.parametrize("name", ["tiny.onnx", "m.tflite"])
def test_an_imported_model_is_an_ordinary_dataset(here, name):
    tiny(here), here.write("m.tflite", mobile_network().content())
    dims = "--dim BATCH=2 --dim side=9" * name.endswith("onnx")
    assert re.search("not mapped: (Softsign|REVERSE_V2), 1 layer", here.command(f"import {name} {dims} --out d.yaml"))
    convolutions = select("nightly", ops=["conv2d"], files=[here.path / "d.yaml"])
    if dims:
        assert convolutions[0].id == "conv2d/float32/x=2x3x9x12/w=4x3x3x2/stride=2,1/padding=1,1,0,1/random"
    else:
        assert [len(each.inputs[1].quantization.scale) for each in convolutions if each.inputs[1].quantization] == [
            8,
            8,
        ]
        assert (len(convolutions), convolutions[0].attributes["activation_args"]) == (4, (0, 6))
    assert re.search(r"\d\d passed, 0 failed in", here.command("run --target numpy --mode nightly --dataset d.yaml"))
    assert "exists already" in here.command(f"import {name} --out d.yaml", code=4)


def spoiled_tflite(change):
    change(builder := mobile_network())
    return builder.content()


def spoiled_onnx(here, change):
    change((model := onnx.load(tiny(here))).graph)
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.onnx", lambda here: b"", "holds no graph"),
        ("a.onnx", lambda here: tiny(here).read_bytes()[:900], "cut short"),
        (
            "a.onnx",
            lambda here: spoiled_onnx(here, lambda g: g.initializer[0].ClearField("raw_data")),
            "'w1'.* missing",
        ),
        ("a.onnx", lambda here: spoiled_onnx(here, lambda g: g.initializer[0].dims.append(2**40)), "'w1'"),
        ("a.onnx", lambda here: spoiled_onnx(here, lambda g: g.initializer.pop()), "reads 'table', which nothing"),
        ("a.tflite", lambda here: b"", "not a TFLite model"),
        ("a.tflite", lambda here: mobile_network().content()[:999], "cut short"),
        (
            "a.tflite",
            lambda here: spoiled_tflite(lambda b: setattr(b.model.buffers[1], "data", None)),
            "empty or missing",
        ),
        (
            "a.tflite",
            lambda here: spoiled_tflite(lambda b: b.graph.tensors[2].shape.append(2)),
            "432 bytes, but its buffer has 216",
        ),
        ("a.tflite", lambda here: spoiled_tflite(lambda b: b.graph.tensors[1].shape.append(2**30)), "claims the shape"),
        ("a.pt", lambda here: b"", "ends in .onnx or .tflite"),
    ],
)
def test_a_damaged_model_is_bad_input(here, name, make, words):
    with pytest.raises(BadInput, match=f"{name}: .*{words}"):
        read_model(here.write(name, make(here)))


def test_external_weights_are_read_and_missed(here):
    path = tiny(here, save_as_external_data=True, location="weights.data", size_threshold=0)
    assert read_model(path).constants["w1"].any()
    (here.path / "weights.data").unlink()
    assert re.search("tiny.onnx: .*weights.data", here.command("model tiny.onnx --target numpy", code=4))


def test_inputs_that_do_not_fit_are_bad_input(here):
    model = read_model(tiny(here))
    np.save(here.path / "x.npy", np.zeros((1, 3, 5, 13), "f4"))
    with pytest.raises(BadInput, match=r"x.npy: it gives the shape \(1, 3, 5, 13\), but the model takes"):
        feeds(model, {}, [str(here.path / "x.npy")])
    with pytest.raises(BadInput, match="did you mean 'batch'"):
        feeds(model, {"bach": "1"})
    with pytest.raises(BadInput, match="past the limit"):
        feeds(model, {"side": "1e9"})


@pytest.mark.slow
def test_the_shipped_networks_are_datasets(here):
    assert {"resnet50", "mobilenet_v2", "bert_minilm", "gpt2", "whisper_tiny"} <= NETWORKS.keys()
    for path in NETWORKS.values():
        assert len(select("nightly", files=[path])) > 30
        assert "not mapped" not in path.read_text()
    assert " 0 failed" in here.command("run --target native --mode nightly --dataset ResNet50 --op fully_connected")
