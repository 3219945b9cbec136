"""Shows the failure in this folder with only NumPy and the target: python repro.py [TARGET]

TARGET is a Python file or a shared library; by default, the one that failed. The exit code is 0 once it is fixed.
"""

import ctypes
import importlib
import inspect
import json
import mmap
import os
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
GUARD = 2 << 20
LIBC = ctypes.CDLL(None)


def dtype_of(tensor: Any) -> Any:
    if "float8" in tensor.storage or tensor.storage == "bfloat16":
        importlib.import_module("ml_dtypes")
    return np.dtype(tensor.storage)


def place(tensor: Any, arena: mmap.mmap) -> None:
    """Against a guard, amid poison. A tensor that is spread over gigabytes gets poison only in its elements."""
    start = GUARD if tensor.side == "start" else len(arena) - GUARD - tensor.zone_size
    zone, bits = np.frombuffer(arena, np.uint8, tensor.zone_size, start), f"u{dtype_of(tensor).itemsize}"
    tensor.array = np.ndarray(tensor.shape, dtype_of(tensor), zone, tensor.offset, tensor.strides)
    tensor.cells = (zone if tensor.zone_size < 1 << 32 else tensor.array).view(bits)
    tensor.cells[...] = tensor.poison


def guarded(size: int) -> mmap.mmap:
    size += 2 * GUARD + -size % GUARD
    os.ftruncate(file := os.memfd_create("arena"), size)
    arena = mmap.mmap(file, size)
    address = ctypes.addressof(ctypes.c_char.from_buffer(arena))
    for guard in (address, address + size - GUARD):
        LIBC.mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(GUARD), 0)
    return arena


def workspace(case: Any, call: Any, size: int) -> Any:
    """Against the guard at its end, as far as its alignment allows."""
    zone = size + -size % (case.workspace.alignment or 16)
    x = SimpleNamespace(name="workspace", dtype="uint8", storage="uint8", shape=(size,), strides=(1,), offset=0)
    vars(x).update(zone_size=zone, side="end", poison=call.workspace_poison, quantization=None)
    place(x, guarded(zone))
    call.around_workspace = x.cells[size:]
    return x


def scales(tensor: Any) -> Any:
    scale, zero_point, axis = (getattr(tensor.quantization, key) for key in ("scale", "zero_point", "axis"))
    if axis is not None:
        scale, zero_point = np.array(scale, np.float32), np.full(len(scale), zero_point, np.int32)
    if block_size := getattr(tensor.quantization, "block_size", None):
        grid = [-(-size // block_size) if place == axis else size for place, size in enumerate(tensor.shape)]
        scale, zero_point = scale.reshape(grid), zero_point.reshape(grid)
    return SimpleNamespace(scale=scale, zero_point=zero_point, axis=axis, block_size=block_size)


def value_of(attribute: Any) -> Any:
    if isinstance(attribute, list):
        return tuple(map(value_of, attribute))
    return float(attribute) if attribute in ("nan", "inf", "-inf") else attribute


def call_python(function: Any, case: Any, call: Any, state: dict[str, Any]) -> None:
    packers = function.kernelproof.prepare if hasattr(function, "kernelproof") else {}
    state.update({x.name: packers[x.name](x.array) for x in call.inputs if x.name in packers and call.prepare})
    operands: list[Any] = []
    for name, is_list in vars(case.operands).items():
        given = [state.get(name, x.array) for x in call.inputs if x.name == name]
        operands.append(given if is_list else next(iter(given), None))
    taken, named = inspect.signature(function).parameters, dict(zip(vars(case.operands), operands, strict=True))
    outputs = [x.array for x in call.outputs if x.name not in named]
    several = len(outputs) > 1 or (case.several_outputs and len(outputs) == len(call.outputs))
    arity = sum(each.kind <= each.POSITIONAL_OR_KEYWORD for each in taken.values())
    while operands and operands[-1] is None and len(operands) > arity:
        operands.pop()
    offered = {name: value_of(value) for name, value in vars(case.attributes).items()}
    takes_any = any(each.kind == each.VAR_KEYWORD for each in taken.values())
    keywords = {name: value for name, value in offered.items() if takes_any and name not in case.extras}
    quant = {x.name: scales(x) for x in (*call.inputs, *call.outputs) if x.quantization}
    if sizer := case.workspace and function.kernelproof.workspace:
        size = sizer(**{name: (named | offered)[name] for name in inspect.signature(sizer).parameters})
        offered["workspace"] = workspace(case, call, size).array
    offered |= {"dtype": call.outputs[0].array.dtype, "quant": quant}
    offered |= {"out": tuple(outputs) if several else outputs[0]} if outputs else {}
    returned = function(*operands, **keywords | {name: value for name, value in offered.items() if name in taken})
    if "out" not in taken or not outputs:
        results = returned if isinstance(returned, tuple | list) and (several or len(call.outputs) > 1) else [returned]
        deliver(case, results, [x.array for x in call.outputs] if len(results) == len(call.outputs) else outputs)


def deliver(case: Any, results: Any, outputs: list[Any]) -> None:
    """None stands for an operand that was updated in place."""
    pairs = [(np.array(result), output) for result, output in zip(results, outputs, strict=False) if result is not None]
    for result, output in pairs:
        if (result.shape, result.dtype) != (output.shape, output.dtype) and case.result.check != "invalid":
            sys.exit(f"returned {result.dtype} {result.shape}, expected {output.dtype} {output.shape}")
        output[...] = result if result.shape == output.shape else output


def call_native(library: Any, case: Any, call: Any, state: dict[str, Any]) -> None:
    sys.path.append(str(HERE))
    structs = importlib.import_module("kernelproof_structs")
    attributes = {name: value_of(value) for name, value in vars(case.attributes).items()}
    inputs, outputs = ([structs.kp_tensor(x) for x in side] for side in (call.inputs, call.outputs))
    packed = structs.kp_call(case.op, case.dtype, attributes, inputs, outputs, state.get("state", 0))
    if case.workspace:
        library.kp_workspace(ctypes.byref(packed), ctypes.byref(size := ctypes.c_int64()))
        inputs.append(structs.kp_tensor(workspace(case, call, size.value)))
        packed = structs.kp_call(case.op, case.dtype, attributes, inputs, outputs, state.get("state", 0))
    prepares = call.prepare and hasattr(library, "kp_prepare")
    for name in ("kp_prepare", "kp_run") if prepares else ("kp_run",):
        if status := getattr(library, name)(ctypes.byref(packed)):
            raise ValueError(f"{name} returned status {status}")
    state["state"] = packed.state


def load(case: Any, location: str) -> Any:
    options = vars(case.target.options)
    os.environ["KERNELPROOF_OPTIONS"] = json.dumps(options)
    if location.endswith(".py") or not Path(location).exists():
        sys.path.append(str(Path(location).parent))
        names = runpy.run_path(location) if location.endswith(".py") else vars(importlib.import_module(location))
        if case.op not in names:
            sys.exit("this target has no such function; use `kernelproof replay`")
        if "TORCH_DEVICE" not in names:
            return call_python, names[case.op]
        device = importlib.import_module("kernelproof.targets.torch_tensors").TorchDevice(names["TORCH_DEVICE"])
        return call_python, device.adapt(names[case.op])
    library = ctypes.CDLL(str(Path(location).resolve()))
    for key, value in options.items():
        library.kp_configure(key.encode(), value.encode())
    return call_native, library


def check(case: Any, call: Any, before: list[Any]) -> None:
    inputs = {x.name: x for x in call.inputs}
    for x in call.outputs:
        got, allowed = x.array.copy(), np.load(HERE / x.file)
        expected = np.load(HERE / x.file.replace("allowed", "expected").replace("npz", "npy"))
        if x.name in inputs:
            bits, old = x.cells.dtype, np.load(HERE / inputs[x.name].file).astype(got.dtype)
            if (changed := allowed["kept"] & (got.view(bits) != old.view(bits))).any():
                sys.exit(f"{changed.sum()} changed in {x.name!r} that the call does not update")
        x.got = got = got.astype(expected.dtype)
        if got.dtype == bool:  # only 1 and 255 are true
            got = np.where(got.view("u1") == 255, 1, got.view("u1"))
        right = (allowed["lower"] <= got) & (got <= allowed["upper"])
        right &= (np.signbit(got) == np.signbit(expected)) | ~allowed["signed"]
        if (wrong := allowed["checked"] & ~(right | (np.isnan(got) & np.isnan(expected)))).any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            sys.exit(f"{wrong.sum()} wrong in {x.name!r}; at {at}: got {got[at]}, expected {expected[at]}")
        x.array.view(x.cells.dtype)[...] = x.poison
    if np.any(getattr(call, "around_workspace", call.workspace_poison) != call.workspace_poison):
        sys.exit("memory past the end of the workspace was overwritten")
    written = {*case.may_modify, *(x.name for x in call.outputs)}
    for position, (x, cells) in enumerate(zip(call.inputs + call.outputs, before, strict=True)):
        if x.name in case.may_modify and position != call.in_place:
            x.array.view(x.cells.dtype)[...] = x.poison
        clean = np.all(x.cells == (x.poison if x.name in written else cells))
        if not clean and position != call.in_place and call.failed_check in ("out_of_bounds", "input_modified"):
            sys.exit(f"memory in or around {x.name!r} was overwritten")


def main() -> None:
    case = json.loads((HERE / "case.json").read_bytes(), object_hook=lambda fields: SimpleNamespace(**fields))
    print(f"{case.id}\nfailed with {case.result.check}: {case.result.message}\n{case.note}".strip(), flush=True)
    if not case.calls or not case.calls[0].outputs[0].file:
        sys.exit("this bundle holds no arrays; use `kernelproof replay`")
    if (case.target.launcher or case.target.runner) and not sys.argv[1:]:
        sys.exit("this ran behind a launcher; name a build for this machine, or use `kernelproof replay`")
    invoke, target = load(case, sys.argv[1] if sys.argv[1:] else case.library or case.target.location)
    arenas = [guarded(x.zone_size + GUARD) for x in case.calls[0].inputs + case.calls[0].outputs]
    state: dict[str, Any] = {}
    for call in case.calls:
        tensors, call.failed_check = call.inputs + call.outputs, case.result.check
        homes = {x.name: position for position, x in enumerate(call.inputs)}  # of an updated operand
        if call.in_place is not None:
            homes[call.outputs[0].name] = call.in_place
        for position, x in enumerate(tensors):
            place(x, arenas[position if position < len(call.inputs) else homes.get(x.name, position)])
        for x in call.inputs:
            x.array[...] = np.load(HERE / x.file)
        before = [x.cells.copy() for x in tensors]
        try:
            invoke(target, case, call, state)
        except Exception as error:
            if not case.id.endswith("/invalid"):
                raise
            print(f"rejected: {error}")
            return
        if case.id.endswith("/invalid"):
            sys.exit("the invalid arguments were accepted")
        if LIBC.fegetround() or np.float32(1e-38) / np.float32(16) == 0:
            sys.exit("the rounding mode or flush-to-zero was left changed")
        check(case, call, before)
    if (
        case.result.check == "determinism"
        and len({b"".join(x.got.tobytes() for x in c.outputs) for c in case.calls}) > 1
    ):
        sys.exit("two calls on the same data gave different bits")
    print("now it passes")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main()
