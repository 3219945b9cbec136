"""Writes datasets/networks: the layers of real networks, by way of ONNX. It needs `pip install transformers`.

Only shapes and attributes matter, so the networks are built from their configurations, with random weights.
"""

import tempfile
from pathlib import Path

import torch
import transformers as library

from kernelproof.models.importing import import_model

FOLDER = Path(__file__).parent.parent / "datasets" / "networks"
IMAGE = {"pixel_values": torch.zeros(1, 3, 224, 224)}
TOKENS = {name: torch.ones(1, 64, dtype=torch.int64) for name in ("input_ids", "attention_mask")}
SPEECH = {"input_features": torch.zeros(1, 80, 3000), **{f"decoder_{name}": TOKENS[name][:, :4] for name in TOKENS}}
MINILM = {"hidden_size": 384, "intermediate_size": 1536, "num_hidden_layers": 1}
# A transformer's layers are all alike, so one of them is enough.
NETWORKS = {
    "resnet50": (library.ResNetForImageClassification, {"num_labels": 1000}, IMAGE),
    "mobilenet_v2": (library.MobileNetV2ForImageClassification, {"num_labels": 1000, "tf_padding": False}, IMAGE),
    "bert_minilm": (library.BertModel, MINILM, TOKENS),
    "gpt2": (library.GPT2Model, {"n_layer": 1, "use_cache": False}, TOKENS),
    "whisper_tiny": (library.WhisperModel, {"encoder_layers": 1, "decoder_layers": 1, "use_cache": False}, SPEECH),
}


class FirstOutput(torch.nn.Module):
    def __init__(self, network, names):
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *tensors):
        return self.network(**dict(zip(self.names, tensors, strict=True)))[0]


for name, (kind, settings, inputs) in NETWORKS.items():
    network = FirstOutput(kind(kind.config_class(attn_implementation="eager", **settings)), [*inputs]).eval()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"{name}.onnx")
        torch.onnx.export(network, (*inputs.values(),), path, input_names=[*inputs], opset_version=20, dynamo=False)
        (out := FOLDER / f"{name}.yaml").unlink(missing_ok=True)
        import_model(path, {}, out)
