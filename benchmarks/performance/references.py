"""References with their bounds, and the verdict, in this process and on one thread."""

import tracemalloc
from pathlib import Path
from statistics import geometric_mean
from time import process_time

import numpy as np
from onnx import helper
from onnx.reference import ReferenceEvaluator
from threadpoolctl import threadpool_limits

from kernelproof import CLibrary, Declarations, cases
from kernelproof.core.linux import keep_freed_memory
from kernelproof.datasets.data.tensors import CaseData
from kernelproof.validation.check.judge import judge_for

ONE = {"padding": (1, 1, 1, 1)}
# Name, operation, dataset row, ONNX operator and its attributes.
LAYERS = [
    ("ResNet stem", "conv2d", {"x": (1, 3, 224, 224), "w": (64, 3, 7, 7), "stride": (2, 2), "padding": (3, 3, 3, 3)},
     "Conv", {"strides": (2, 2), "pads": (3, 3, 3, 3)}),
    ("ResNet 3x3", "conv2d", {"x": (1, 128, 28, 28), "w": (128, 128, 3, 3), **ONE}, "Conv", {"pads": (1, 1, 1, 1)}),
    ("ResNet 1x1", "conv2d", {"x": (1, 1024, 14, 14), "w": (256, 1024, 1, 1)}, "Conv", {}),
    ("MobileNet 3x3", "depthwise_conv2d", {"x": (1, 144, 56, 56), "w": (144, 1, 3, 3), **ONE},
     "Conv", {"pads": (1, 1, 1, 1), "group": 144}),
    ("ResNet pool", "max_pool2d", {"x": (1, 64, 112, 112), "kernel": (3, 3), "stride": (2, 2), **ONE},
     "MaxPool", {"kernel_shape": (3, 3), "strides": (2, 2), "pads": (1, 1, 1, 1)}),
    ("DenseNet pool", "avg_pool2d", {"x": (1, 128, 56, 56), "kernel": (2, 2), "stride": (2, 2)},
     "AveragePool", {"kernel_shape": (2, 2), "strides": (2, 2)}),
    ("DeepLab logits", "resize", {"x": (1, 21, 33, 33), "size": (129, 129), "mode": "bilinear"},
     "Resize", {"mode": "linear"}),
    ("BERT", "attention", dict.fromkeys("qkv", (1, 12, 128, 64)), "Attention", {}),
]  # fmt: skip
PRODUCTS = [("BERT feed-forward", 128, 3072, 768), ("square", 1024, 1024, 1024), ("square", 2048, 2048, 2048)]


def seconds(function, *arguments):
    """Of the processor: the best of five calls, or of those that fit in three seconds."""
    times = []
    keep_freed_memory()  # as in a run, and for both sides
    with threadpool_limits(1):
        while len(times) < 5 and sum(times) < 3:
            begin = process_time()
            function(*arguments)
            times.append(process_time() - begin)
    return min(times)


def layer(op, row):
    """Its operands, its judge, and the time of its reference."""
    data = CaseData(cases(op, [{**row, "dtype": "float32"}])[0], 0)
    ours = seconds(lambda: judge_for(data, Declarations()).expected)
    return [tensor.array for _, tensor in data.inputs], judge_for(data, Declarations()), ours


def line(name, ours, theirs):
    return f"{name}: {1000 * ours:.1f} ms and {1000 * theirs:.1f} ms: {ours / theirs:.2f}x the time"


def onnx_reference():
    """ours and onnx.reference, whose outputs ours must accept"""
    ratios = []
    for name, op, row, operator, attributes in LAYERS:
        operands, judge, ours = layer(op, row)
        feeds = {f"x{position}": each for position, each in enumerate(operands)}
        if op == "resize":
            feeds |= {"": None, "sizes": np.array(judge.expected[0].value.shape)}
        node = helper.make_node(operator, ["x0", "", "", "sizes"] if op == "resize" else feeds, ["y"], **attributes)
        evaluator, outputs = ReferenceEvaluator(node), []
        theirs = seconds(lambda: outputs.append(evaluator.run(None, feeds)[0]))  # noqa: B023
        assert not judge.verdict([outputs[0].astype(np.float32)]).mismatch
        ratios.append(ours / theirs)
        yield line(f"{op}, {name}", ours, theirs)
    yield f"geometric mean: {geometric_mean(ratios):.2f}x the time"


def _in_torch(op, row):
    from torch.nn import functional

    window = {"stride": row.get("stride", 1), "padding": row.get("padding", (0,))[0]}
    return {
        "conv2d": lambda x, w: functional.conv2d(x, w, **window),
        "depthwise_conv2d": lambda x, w: functional.conv2d(x, w, groups=len(w), **window),
        "max_pool2d": lambda x: functional.max_pool2d(x, row["kernel"], **window),
        "avg_pool2d": lambda x: functional.avg_pool2d(x, row["kernel"], **window),
        "resize": lambda x: functional.interpolate(x, row["size"], mode="bilinear"),
        "attention": functional.scaled_dot_product_attention,
    }[op]


def torch_float64():
    """ours and PyTorch in float64 with no bound, whose outputs ours must accept"""
    import torch

    torch.set_num_threads(1)
    ratios = []
    for name, op, row, *_ in LAYERS:
        operands, judge, ours = layer(op, row)
        function, tensors = _in_torch(op, row), [torch.from_numpy(each).double() for each in operands]
        theirs = seconds(function, *tensors)
        assert not judge.verdict([function(*tensors).float().numpy()]).mismatch
        ratios.append(ours / theirs)
        yield line(f"{op}, {name}", ours, theirs)
    yield f"geometric mean: {geometric_mean(ratios):.2f}x the time"


def c_loops():
    """ours and plain loops at -O2, whose outputs ours must accept"""
    library = CLibrary(Path(__file__).with_name("loops.c"), ["-O2"])
    conv2d = library.function(f"void conv2d(float *x, float *w, float *y, {', '.join(f'int {n}' for n in 'abcdefg')})")
    gemm = library.function("void gemm(float *a, float *b, float *y, int m, int n, int k)")
    jobs = [(name, op, row, conv2d) for name, op, row, *_ in LAYERS if op == "conv2d"]
    jobs += [(f"{name} {m}x{n}x{k}", "gemm", {"m": m, "n": n, "k": k}, gemm) for name, m, n, k in PRODUCTS[:2]]
    for name, op, row, loops in jobs:
        operands, judge, ours = layer(op, row)
        out = np.empty(judge.expected[0].value.shape, np.float32)
        if op == "conv2d":
            window = row["w"][2], judge.attributes["stride"][0], judge.attributes["padding"][0]
            sizes = *row["x"][1:3], *out.shape[1:3], *window
        theirs = seconds(loops, *operands, out, *(sizes if op == "conv2d" else row.values()))
        assert not judge.verdict([out]).mismatch
        yield line(f"{op}, {name}", ours, theirs)


def gemm():
    """ours and one float64 BLAS product"""
    for name, m, n, k in PRODUCTS:
        operands, _, ours = layer("gemm", {"m": m, "n": n, "k": k})
        blas = seconds(np.matmul, *(each.astype(np.float64) for each in operands))
        yield f"{name} {m}x{n}x{k}: {1000 * ours:.1f} ms and {1000 * blas:.1f} ms: {ours / blas:.2f}x"


def extra_memory(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def verdict():
    """ours and numpy.testing.assert_allclose, on 2^24 right float32 elements"""
    (x,), judge, _ = layer("exp", {"x": (1 << 24,)})
    got, expected = np.exp(x), judge.expected[0].value.array
    assert not judge.verdict([got]).mismatch
    both = (lambda: judge.verdict([got])), (lambda: np.testing.assert_allclose(got, expected, 1e-5, 1e-8))
    yield line("time", *map(seconds, both))
    ours, theirs = map(extra_memory, both)
    yield f"extra memory: {ours / 1e6:.0f} MB and {theirs / 1e6:.0f} MB: {ours / theirs:.3f}x"


def long_context():
    """the reference's memory and time, beside its operands, for decoding at 131,072 keys with Llama 3's heads"""
    sizes = {"keys": 131_072, "depth": 128, "heads": 8, "group": 4, "dtype": "float16", "fill": "positive"}
    for op, row in (("attention", {"queries": 1}), ("paged_attention", {"page": 16})):
        data = CaseData(cases(op, [sizes | row])[0], 0)
        judge = judge_for(data, Declarations())
        begin = process_time()
        memory = extra_memory(lambda: judge.expected)  # noqa: B023
        operands = sum(tensor.size for _, tensor in data.inputs)
        yield f"{op}: {memory / 1e9:.2f} GB and {operands / 1e9:.2f} GB of operands; {process_time() - begin:.1f} s"
