"""From a file to a model. Each format's library is optional, so it is imported only when it is needed."""

from pathlib import Path

from kernelproof.core.errors import BadInput, require
from kernelproof.models.network import Model


def read_model(path: Path) -> Model:
    suffix = path.suffix.lower()
    require(suffix in (".onnx", ".tflite"), f"{path}: a model's name ends in .onnx or .tflite")
    try:
        if suffix == ".onnx":
            from kernelproof.models.onnx_model import OnnxModel

            return OnnxModel(path)
        from kernelproof.models.tflite_model import TfliteModel

        return TfliteModel(path)
    except ImportError as error:
        raise BadInput(f"{error}. Install the `models` extra: `pip install '.[models]'` in a clone") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
