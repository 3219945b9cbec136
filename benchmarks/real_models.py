"""`kernelproof model` on public models with their real weights: what it checks, its time and memory, and a fault.

It needs `pip install huggingface_hub safetensors transformers`. Name some of `MODELS` to run only those.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from kernelproof.models.feeding import feeds
from kernelproof.models.network import pass_through
from kernelproof.models.reading import read_model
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


def exported(path, name, **example):
    """Through PyTorch's exporter."""
    import torch
    from transformers import AutoModel

    class Hidden(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.inner = AutoModel.from_pretrained(name, attn_implementation="eager")

        def forward(self, x):
            text = {"attention_mask": torch.ones_like(x), "use_cache": False} if "input_ids" in example else {}
            return self.inner(**dict.fromkeys(example, x), **text).last_hidden_state

    inputs = tuple(map(torch.from_numpy, example.values()))
    torch.onnx.export(Hidden().eval(), inputs, path, input_names=[*example], opset_version=17, dynamo=False)
    return path


def piper(path):
    np.save(words := f"{path}.words.npy", np.arange(10, 34)[None])
    np.save(length := f"{path}.length.npy", [24])
    np.save(scales := f"{path}.scales.npy", np.float32([0.667, 1, 0.8]))
    model = hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
    return model, {}, [words, length, scales]


def minilm(file):
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}.onnx"), {"sequence_length": "129"}, []


TOKENS, SOUND, IMAGE = np.zeros((1, 24), int), np.zeros((1, 16_000), "f4"), np.zeros((1, 3, 224, 224), "f4")
# From a path to write to: the file, its dimensions, and its inputs' files.
MODELS = {
    "resnet18": lambda path: (resnet18(path), {}, []),
    "minilm": lambda path: minilm("model"),
    "minilm-int8": lambda path: minilm("model_quantized"),
    "distilgpt2": lambda path: (exported(path, "distilbert/distilgpt2", input_ids=TOKENS), {}, []),
    "wav2vec2": lambda path: (exported(path, "facebook/wav2vec2-base-960h", input_values=SOUND), {}, []),
    "vit": lambda path: (exported(path, "google/vit-base-patch16-224", pixel_values=IMAGE), {}, []),
    "piper": piper,
}


def furthest_from_runtime(path, dims, files):
    """Each layer as we map it, against ONNX Runtime on the same inputs: the largest error over the largest value."""
    model, proto = read_model(Path(path)), onnx.load(path)
    (feed,) = feeds(model, dims, files)
    names = [name for layer in model.layers for name in layer.outputs if name]
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in model.outputs)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    outputs = onnxruntime.InferenceSession(proto.SerializeToString(), options).run(names, feed)
    theirs, errors = {**model.constants, **feed, **dict(zip(names, outputs, strict=True))}, []
    for layer in model.layers:
        values = {name: theirs[name] for name in layer.inputs if name}
        if not pass_through(model, layer, values, lambda bound: None):
            for ours, right in ((values[name].astype(float), theirs[name].astype(float)) for name in layer.outputs):
                assert ours.shape == right.shape, layer.name
                error = np.abs(ours - right, where=ours != right, out=np.zeros(right.shape)).max(initial=0)
                errors.append((error / (np.abs(right).max(initial=0, where=np.isfinite(right)) or 1), layer.kind))
    return "{:.0e}, in a {}".format(*max(errors))


def validate(model, target, out, *flags):
    start = perf_counter()
    words = ["model", model, f"--target={target}", f"--out={out}", "--bundles=0", *flags]
    with tempfile.TemporaryFile("w+") as printed:
        process = subprocess.Popen([sys.executable, "-m", "kernelproof", *words], stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
        printed.seek(0)
        gaps = [line for line in printed if line.startswith(("not checked", "FAULTY"))]
    run, code = read_results(Path(out)), os.waitstatus_to_exitcode(status)
    figures = f"exit code {code}, {dict(run.counts)}, {perf_counter() - start:.0f} s, {usage.ru_maxrss / 1e6:.2f} GB"
    return run, "  ".join([f"{figures}\n", *gaps])


def find_fault(name, model, flags, folder):
    fault, reaches = FAULTS[name]
    (target := Path(folder, "swapped.py")).write_text(SWAPPED.format(name=fault, root=str(Path(__file__).parents[1])))
    run, _ = validate(model, target, f"{folder}/out", *flags)
    named = {each.layer for each in run.results.values() if each.failed}
    graph = onnx.load(model).graph
    shapes = {each.name: [*each.dims] for each in graph.initializer}
    users = {each.name for each in graph.node if reaches(each.op_type, [shapes.get(x, []) for x in each.input])}
    print(f"{name} with {fault}: {len(named)} layers named, {len(named & users)} of the {len(users)} that use it")
    assert named == users


def main(folder):
    for name in sys.argv[1:] or MODELS:
        model, dims, files = MODELS[name](f"{folder}/{name}.onnx")
        flags = [*(f"--dim={key}={size}" for key, size in dims.items()), *(f"--input={each}" for each in files)]
        print(f"{name} on onnxruntime: {validate(model, 'onnxruntime', f'{folder}/out', *flags)[1]}", end="")
        print(f"{name}, our layers against the runtime's: {furthest_from_runtime(model, dims, files)}", flush=True)
        if name in FAULTS:
            find_fault(name, model, flags, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
