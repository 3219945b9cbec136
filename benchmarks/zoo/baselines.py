"""Two usual ways to test a kernel: a fixed tolerance, on contiguous inputs from one distribution.

Both get kernelproof's own shapes, dtypes, attributes and scales, one draw for each valid case that the kernel
supports, and its float64 reference rounded to the output's dtype. An output starts with random finite values, as
recycled memory does.
A crash, a hang or an exception counts as a catch, the canaries of the OpenCL launcher included.

`allclose` has the default tolerances of `torch.testing.assert_close`, on standard normal inputs.

`acl` has those of Arm Compute Library's tests/validation (2018 to 2025) for GEMM, convolution, softmax, pooling,
reductions and activations. Layer norm borrows convolution's, `exp` and GELU those of sigmoid and tanh, and bfloat16
those of float16. Other operations must be exact, or within a step if they compute a quantized output. Inputs are
uniform within 1 of zero (softmax: 10); activations get that library's nine boundary values between -255 and 255.
"""

import inspect
import multiprocessing
import os
import signal
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kernelproof import BadInput, Declarations, SimpleTensor
from kernelproof.core.dtypes import DTYPES
from kernelproof.datasets.data.chance import stable_hash
from kernelproof.datasets.data.tensors import CaseData, with_scales
from kernelproof.targets.python import Quant

TIMEOUT = 60  # seconds for one call


class Limit(NamedTuple):
    relative: float = 0
    absolute: float = 0
    share: float = 0  # of elements that may be wrong by any amount


class Allclose:
    name = "allclose"

    def draw(self, op, shape, random):
        return random.standard_normal(shape)

    def accepts(self, op, dtype, error, size):
        relative = {"float32": 1.3e-6, "float16": 1e-3, "bfloat16": 1.6e-2}.get(dtype.name)
        return (error <= (1e-5 + relative * size if relative else 0)).all()


class ComputeLibrary:
    name = "acl"
    BOUNDARIES = (-255, -254.9, -127.5, -0.1, 0, 0.1, 127.5, 254.9, 255)
    HALF_PRODUCTS = Limit(0.2, 0.2, 0.07)
    LIMITS = (  # operations, float32, float16, quantized steps
        ("gemm matmul", Limit(0, 1e-3), HALF_PRODUCTS, 1),
        ("conv2d layer_norm", Limit(0.01, 0.002), HALF_PRODUCTS, 0),
        ("softmax", Limit(0, 1e-6), Limit(0.2, 0.01), 1),
        ("avg_pool2d max_pool2d", Limit(0, 1e-3), Limit(0, 0.01), 1),
        ("reduce_sum", Limit(1e-5, 1e-4), HALF_PRODUCTS, 1),
        ("sigmoid tanh gelu exp", Limit(0.05, 1e-5), Limit(0.1, 0.01), 1),
        ("quantize add mul", Limit(), Limit(), 1),
    )

    def draw(self, op, shape, random):
        if op in ("relu", "sigmoid", "tanh", "gelu"):
            return random.choice(self.BOUNDARIES, shape)
        return random.uniform(-1, 1, shape) * (10 if op == "softmax" else 1)

    def accepts(self, op, dtype, error, size):
        single, half, steps = next((row[1:] for row in self.LIMITS if op in row[0].split()), (Limit(), Limit(), 0))
        limit = Limit(0, steps * (dtype.kind == "quantized"))
        if dtype.kind == "float":
            limit = half if dtype.size == 2 else single
        return (~(error <= np.maximum(limit.absolute, limit.relative * size))).sum() <= limit.share * error.size


BASELINES = (Allclose(), ComputeLibrary())


class Trial:
    """One case's shapes and attributes, with a baseline's data. Raises BadInput if they are invalid."""

    def __init__(self, baseline, case, seed):
        data = CaseData(replace(case, inputs=tuple(replace(slot, fill="random") for slot in case.inputs)), seed)
        self.baseline, self.case, self.spec = baseline, case, data.operation.spec
        random = np.random.default_rng(stable_hash(f"{seed}/{case.id}"))
        self.inputs = [
            (name, SimpleTensor.of(x.dtype.round(baseline.draw(case.op, x.array.shape, random)), x.dtype))
            if x.dtype.kind == "float"
            else (name, x)
            for name, x in data.inputs
        ]
        dtypes = [DTYPES[slot.dtype] for slot in case.outputs]
        outputs = data.operation.expect(self.inputs, case.attributes, dtypes, Declarations())
        expected = with_scales(outputs, data.output_quantization)
        self.outputs = [(slot.name, each.value) for slot, each in zip(case.outputs, expected, strict=True)]
        self.choices = [each.accepts for each in expected]  # so that ties in top_k may go either way

    def passes(self, function, settings):
        inputs = [(name, _placed(x.array, name, settings)) for name, x in self.inputs]
        inputs = [(name, settings.get("prepare", {}).get(name, np.asarray)(x)) for name, x in inputs]
        first = self.outputs[0][1]
        out = np.array(first.dtype.round(np.random.default_rng(0).uniform(1, 100, first.array.shape)))
        tensors = *self.inputs, *self.outputs
        quant = {name: Quant.of(x.quantization, x.array.shape) for name, x in tensors if x.quantization}
        offered = {**self.case.attributes, "dtype": out.dtype, "out": out, "quant": quant}
        keywords = {name: offered[name] for name in inspect.signature(function).parameters if name in offered}
        if quant and "quant" not in keywords:
            raise NotImplementedError
        returned = function(*self.spec.arguments(inputs), **keywords)
        results = [out] if "out" in keywords else returned if isinstance(returned, tuple) else [returned]
        return all(map(self._matches, map(np.asarray, results), (x for _, x in self.outputs), self.choices))

    def _matches(self, got, expected, choice):
        if (got.shape, got.dtype) != (expected.array.shape, expected.array.dtype):
            return False
        if choice or expected.dtype.kind == "integer":
            return (choice(got) if choice else got == expected.array).all()
        got, value = got.astype(np.float64), expected.array.astype(np.float64)
        error = np.where((got == value) | (np.isnan(got) & np.isnan(value)), 0, np.abs(got - value))
        return self.baseline.accepts(self.case.op, expected.dtype, error, np.where(np.isfinite(value), abs(value), 0))


def trials(baseline, cases, seed):
    valid = []
    for case in cases:
        with suppress(BadInput):
            valid.append(Trial(baseline, case, seed))
    return valid


def _placed(x, name, settings):
    """A contiguous copy, followed by whatever room the kernel asks for."""
    room = settings.get("read_ahead", {}).get(name, 0) // x.itemsize + sum(settings.get("padding", {}).get(name, ()))
    copy = np.zeros(x.size + room, x.dtype)[: x.size].reshape(x.shape)
    copy[...] = x
    return copy


def _try_all(specimen, trials, stop, failed, loaded):
    function = specimen.load()
    loaded.value = True
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the C library's last words on a corrupt heap
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for index, trial in enumerate(trials):
        failed[index] = True  # and stays so if this process dies
        signal.alarm(TIMEOUT)
        with suppress(Exception), np.errstate(all="ignore"):
            try:
                failed[index] = not trial.passes(function, specimen.settings)
            except NotImplementedError:
                failed[index] = False
        if stop and failed[index]:
            return


def failures(specimen, trials, stop=False):
    """The trials that a kernel fails, or only the first. It runs in a child, since it may crash."""
    context = multiprocessing.get_context("fork")
    failed, loaded = context.RawArray("b", len(trials)), context.RawValue("b")
    child = context.Process(target=_try_all, args=(specimen, trials, stop, failed, loaded))
    child.start()
    child.join()
    if not loaded.value:
        raise BadInput(f"{specimen.name} does not load")
    found = [trial for trial, flag in zip(trials, failed, strict=True) if flag]
    return found or (trials[-1:] if child.exitcode else [])
