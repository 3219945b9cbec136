"""`kernelproof model` on ResNet-18 and all-MiniLM-L6-v2, with their real weights: time, memory, and a swapped-in fault.

It needs `pip install huggingface_hub safetensors`. The weights are timm's `resnet18.a1_in1k`, and Xenova's ONNX export
of sentence-transformers' model.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from kernelproof.validation.run.results import read_results

# A zoo kernel is wrong only on one of its paths. With each, the nodes that take that path, given their weights' shapes.
FAULTS = {
    "resnet18": ("python.conv2d.blocked_channels", lambda kind, shapes: kind == "Conv" and shapes[1][2:] == [3, 3]),
    "minilm": ("c.softmax.padding_weighs", lambda kind, shapes: kind == "Softmax"),  # on rows of 64 n + 1
}
SWAPPED = """
import sys
sys.path.append({root!r})
from benchmarks.zoo.specimens import specimens
from kernelproof.targets.bundled import numpy_kernels

__all__ = numpy_kernels.__all__
globals().update((name, getattr(numpy_kernels, name)) for name in __all__)
specimen = specimens()[{name!r}]
globals()[specimen.op] = specimen.load()
"""


def resnet18(path):
    """The weights come without a graph."""
    weights, nodes = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")), []

    def node(kind, name, *inputs, **attributes):
        nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def convolve(x, conv, norm, stride=1):
        pad = weights[f"{conv}.weight"].shape[-1] // 2
        x = node("Conv", conv, x, f"{conv}.weight", strides=[stride] * 2, pads=[pad] * 4)
        parts = (f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
        return node("BatchNormalization", norm, x, *parts)

    x = node("Relu", "act1", convolve("image", "conv1", "bn1", 2))
    x = node("MaxPool", "maxpool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (f"layer{stage}.{number}" for stage in range(1, 5) for number in range(2)):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = node("Relu", f"{block}.act1", convolve(x, f"{block}.conv1", f"{block}.bn1", stride))
        y = convolve(y, f"{block}.conv2", f"{block}.bn2")
        x = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if stride == 2 else x
        x = node("Relu", f"{block}.act2", node("Add", f"{block}.add", x, y))
    node(
        "Gemm", "fc", node("Flatten", "flatten", node("GlobalAveragePool", "pool", x)), "fc.weight", "fc.bias", transB=1
    )
    ends = [
        helper.make_tensor_value_info(*each)
        for each in (("image", TensorProto.FLOAT, ["batch", 3, 224, 224]), ("fc", TensorProto.FLOAT, None))
    ]
    graph = helper.make_graph(
        nodes, "resnet18", ends[:1], ends[1:], [numpy_helper.from_array(each, name) for name, each in weights.items()]
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


def validate(model, target, out, *flags):
    start = perf_counter()
    words = ["model", model, f"--target={target}", f"--out={out}", "--bundles=0", *flags]
    command = [sys.executable, "-m", "kernelproof", *words]
    usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
    return read_results(Path(out)), perf_counter() - start, usage.ru_maxrss / 1e6


def main(folder):
    models = {
        "resnet18": [resnet18(f"{folder}/resnet18.onnx")],
        "minilm": [hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), "--dim=sequence_length=129"],
    }
    for name, (model, *flags) in models.items():
        for target in ("native", "onnxruntime"):
            run, seconds, gigabytes = validate(model, target, f"{folder}/out", *flags)
            error = [*run.results.values()][-1].end_to_end
            print(
                f"{name} on {target}: {dict(run.counts)}, end-to-end error {error}, {seconds:.0f} s, {gigabytes:.2f} GB"
            )
        fault, reaches = FAULTS[name]
        (target := Path(folder, "swapped.py")).write_text(
            SWAPPED.format(name=fault, root=str(Path(__file__).parents[1]))
        )
        named = {
            each.layer for each in validate(model, target, f"{folder}/out", *flags)[0].results.values() if each.failed
        }
        graph = onnx.load(model).graph
        shapes = {each.name: [*each.dims] for each in graph.initializer}
        users = {each.name for each in graph.node if reaches(each.op_type, [shapes.get(x, []) for x in each.input])}
        print(f"{name} with {fault}: {len(named)} layers named, {len(named & users)} of the {len(users)} that use it")
        assert named == users


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
