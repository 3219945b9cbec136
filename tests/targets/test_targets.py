"""The bundled targets pass, and targets of every kind are found, loaded and called as the contract says."""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from msgspec import structs

from kernelproof import INCLUDE_FOLDER, BadInput
from kernelproof.reference.operation import OPERATIONS
from kernelproof.targets.c.library import build

ROOT = Path(__file__).parents[2]
COMPILED = {
    *("fill", "add", "mul", "relu", "exp", "sigmoid", "tanh", "gelu", "matmul", "gemm", "conv2d", "max_pool2d"),
    *("avg_pool2d", "softmax", "layer_norm", "reduce_sum", "reduce_max", "argmax", "top_k", "transpose", "concat"),
    *("quantize", "dequantize", "requantize", "cast", "sub", "div", "pow", "minimum", "maximum", "equal", "select"),
    *("clip", "abs", "neg", "sqrt", "rsqrt", "log", "erf", "leaky_relu", "silu", "hard_swish", "log_softmax"),
    *("reduce_mean", "adaptive_avg_pool2d", "batch_norm", "rms_norm", "depthwise_conv2d", "fully_connected", "copy"),
    *("shape", "reshape", "flatten", "broadcast_to", "slice", "pad", "gather", "resize", "attention"),
    "rotary_embedding",
}
HEADER = '#include "kernelproof.h"\nint32_t kp_abi_version(void) { return KP_ABI_VERSION; }\n'
SCALING = f"""{HEADER}
    #include <stdlib.h>
    static float gain = 1;
    kp_status kp_configure(const char *key, const char *value) {{ gain = atof(value); return !!strcmp(key, "gain"); }}
    const char *kp_declarations(void) {{ return "{{\\"validates\\": true}}"; }}
    kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {{
        return strcmp(op, "matmul") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
    }}
    void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {{
        needs->strides = KP_STRIDES_DENSE;
    }}
    kp_status kp_prepare(kp_call *call) {{
        const kp_tensor *a = kp_input(call, "a"), *b = kp_input(call, "b");
        if (a->data || call->outputs->data) return KP_ERROR;
        if (a->shape[1] != b->shape[0]) return KP_INVALID;
        size_t size = 4 * b->shape[0] * b->shape[1];
        call->state = memcpy(malloc(size), b->data, size);
        return KP_OK;
    }}
    void kp_release(void *state) {{ free(state); }}
    kp_status kp_run(kp_call *call) {{
        const float *a = call->inputs->data, *b = call->state;
        float *out = call->outputs->data;
        int64_t n = call->outputs->shape[1], k = call->inputs->shape[1];
        for (int64_t i = 0; i < call->outputs->shape[0] * n; i++) {{
            out[i] = 0;
            for (int64_t p = 0; p < k; p++) out[i] += gain * a[i / n * k + p] * b[p * n + i % n];
        }}
        return KP_OK;
    }}
"""


@pytest.mark.slow
@pytest.mark.parametrize("target", ["opencl", "numpy", "native", "cblas"])
def test_precommit_passes(here, target):
    here.command(f"run --target {target} --out out")
    results, passed = here.results(), defaultdict(list)
    for id, line in results.items():
        if line["status"] == "pass":
            passed[line["op"]].append(id)
        elif line["status"] == "inconclusive":
            continue
        elif target == "numpy":
            pytest.fail(f"{id} is {line['status']}")
        elif target != "cblas" and line["op"] in COMPILED:
            assert re.match(
                "the target does not declare `large_offsets`|the kernel does not take `", line["message"]
            ), line
    assert passed.keys() == {"cblas": {"gemm", "matmul"}, "numpy": OPERATIONS.keys()}.get(target, COMPILED)
    assert sum(line["status"] == "inconclusive" for line in results.values()) < len(results) / 50
    assert sum(map(len, passed.values())) >= (80 if target == "cblas" else 4000)
    for op in passed.keys() & COMPILED:
        assert any("padded" in id or "subtensor" in id for id in passed[op]), op


@pytest.mark.parametrize("target", ["opencl", "numpy", "native", "cblas", "onnxruntime"])
def test_a_few_operations_pass(here, target):
    rows = """
        matmul: {precommit: {m: 5, n: 19, k: 9, arrangement: [contiguous, padded], dtype: float32}}
        softmax: {precommit: {x: [3, 19], dtype: float32}}
    """
    here.write("d.yaml", rows)
    # Optimizing the native library takes far longer than these cases.
    here.command(f"run --target {target} --dataset d.yaml --out out", CFLAGS="-O0")
    passed = {line["op"] for line in here.results().values() if line["status"] == "pass"}
    assert passed == ({"matmul"} if target == "cblas" else {"matmul", "softmax"})


@pytest.mark.slow
@pytest.mark.parametrize(("example", "least"), [("packed_gemm", 80), ("opencl_softmax", 80)])
def test_an_existing_kernel_comes_under_test_in_twenty_lines(here, example, least):
    target = ROOT / "examples" / example / "target.py"
    printed = here.command("run --depth 3 --target", target)
    assert int(re.search(r"(\d+) passed, 0 failed", printed)[1]) >= least
    assert len(target.read_text().splitlines()) <= 20


def test_a_targets_process_never_loads_the_reference(here):
    target = here.write(
        "t.py", "import sys\ndef relu(x): raise ValueError([m for m in sys.modules if 'reference' in m])"
    )
    assert here.run(target, "relu", {"x": (1,)})[0].message == "ValueError: []"


def test_the_c_interface_prepares_configures_and_validates(here):
    library = build(here.write("scaling.c", SCALING))
    rows = {"m": 3, "n": 4, "k": 5}, {"a": (3, 5), "b": (5, 4), "invalid": {"b": (6, 4)}}
    assert [each.status for each in here.run(library, "matmul", *rows)] == ["pass", "pass"]
    assert here.run(library, "matmul", rows[0], options={"gain": 2})[0].check == "values"
    assert here.run(library, "matmul", {**rows[0], "arrangement": "padded"})[0].status == "unsupported"


def test_a_library_is_rebuilt_when_a_header_changes(here):
    source = here.write("f.c", '#include "f.h"\nint f(void) { return N; }')
    built = [here.write("f.h", f"#define N {number}") and build(source) for number in (1, 2, 1)]
    assert built[0] == built[2] != built[1]
    assert (INCLUDE_FOLDER / "kernelproof.h").is_file()


def test_a_function_gets_only_the_cases_that_its_signature_covers(here):
    source = """
        def softmax(x, *, axis=-1):
            if x.size == 1:
                raise NotImplementedError("too small")
            e = np.exp(x - x.max(axis, keepdims=True))
            return np.asfortranarray(e / e.sum(axis, keepdims=True))
    """
    rows = {"x": (3, 4), "axis": 0}, {"x": (3, 4), "beta": 2}, {"x": (1,)}, {"x": (4,), "dtype": "qasymm8"}
    results = here.run(here.target(source, dtypes=["F32", "QASYMM8"]), "softmax", *rows)
    assert [each.status for each in results] == ["pass", *["unsupported"] * 3]
    assert [each.message for each in results[1:]] == [
        "the kernel does not take `beta`",
        "too small",
        "the kernel does not take `quant`",
    ]


POOL = "x, *, kernel, stride=(1, 1), padding=(0, 0, 0, 0), ceil_mode=False"
CORE_SIGNATURES = {
    "fill": "*, shape, value, dtype",
    "add mul": "a, b, *, overflow='wrap'",
    "relu exp sigmoid tanh": "x",
    "gelu": "x, *, approximate='none'",
    "matmul": "a, b",
    "gemm": "a, b, c=None, *, alpha=1.0, beta=1.0, transpose_a=False, transpose_b=False",
    "conv2d": "x, w, bias=None, *, stride=(1, 1), padding=(0, 0, 0, 0), dilation=(1, 1), groups=1, layout='NCHW'",
    "max_pool2d": f"{POOL}, layout='NCHW'",
    "avg_pool2d": f"{POOL}, count_include_pad=False, layout='NCHW'",
    "softmax": "x, *, axis=-1, beta=1.0",
    "layer_norm": "x, scale, bias, *, epsilon=1e-05",
    "reduce_sum reduce_max": "x, *, axes, keepdims=False",
    "argmax": "x, *, axis",
    "top_k": "x, *, k, axis=-1, largest=True",
    "transpose": "x, *, perm",
    "concat": "tensors, *, axis",
    "quantize dequantize": "x, *, dtype",
}


@pytest.mark.parametrize("op", " ".join(CORE_SIGNATURES).split())
def test_whatever_a_core_operation_gains_is_an_optional_extra(op):
    spec = OPERATIONS[op].spec
    assert spec.defaults.keys() >= {*spec.extras}
    core = structs.replace(spec, attributes=tuple(name for name in spec.attributes if name not in spec.extras))
    assert core.signature == next(f"({text})" for ops, text in CORE_SIGNATURES.items() if op in ops.split())


def test_an_edit_of_the_same_size_and_time_is_seen(here, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for floor, status in ((0, "pass"), (1, "fail")):
        os.utime(target := here.target(f"def relu(x): return np.maximum(x, {floor})"), (0, 0))
        assert here.run(target, "relu", {"x": (9,)})[0].status == status


def test_any_keywords_do_not_include_extras(here):
    target = here.target("def argmax(x, **keywords): return np.argmax(x, **keywords)")
    rows = {"x": (3, 4), "axis": 1}, {"x": (3, 4), "axis": 1, "ties": "last"}
    assert [each.status for each in here.run(target, "argmax", *rows)] == ["pass", "unsupported"]


def test_a_target_file_gives_options_and_declarations(here):
    here.target("SHIFT = np.float32(option('shift'))\ndef relu(x): return np.fmax(x, 0) + SHIFT", "sub/k.py")
    file = here.write("sub/t.yaml", "Target: k.py\noptions: {shift: 0}\ndeclarations: {max-drops-nan: true}")
    row = {"x": (40,), "fill": "nan"}
    assert here.run(file, "relu", row)[0].status == "pass"
    assert here.run(file, "relu", row, options={"shift": 1})[0].status == "fail"
    assert "declare max_drops_nan=true" in here.run(file, "relu", row, declarations={"max_drops_nan": False})[0].hint


@pytest.mark.slow
def test_an_installed_package_adds_a_target_by_entry_point(here):
    here.write("site/acme-1.dist-info/METADATA", "Name: acme\nVersion: 1\n")
    here.write("site/acme-1.dist-info/entry_points.txt", "[kernelproof.targets]\nacme = acme:Acme\n")
    source = """
        class Acme(Target):
            def support(self, spec, dtype):
                if (spec.name, dtype) != ("relu", "float32"):
                    raise NotImplementedError
                return Support(frozenset())
            def run(self, call, prepared):
                np.maximum(call.inputs[0].array, 0, out=call.outputs[0].array)
    """
    here.target(source, "site/acme.py")
    assert "acme" in here.command("list targets", PYTHONPATH="site")
    assert " 0 failed" in here.command("run --target acme --op relu", PYTHONPATH=str(here.path / "site"))


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("t.py", "def softmx(x): pass", "no kernel in this file.*\n.*did you mean 'softmax'"),
        ("t.py", "def relu(x:\n", r"t.py:1: '\(' was never closed"),
        ("t.py", "\nimport no_such_module", "t.py:2: ModuleNotFoundError"),
        ("t.py", "import os\nos.abort()", "does not load: killed by SIGABRT"),
        ("t.py", "def argmax(x): pass", "it does not take axis; the signature is argmax"),
        ("t.py", "DTYPES = ['flaot32']\ndef relu(x): pass", "did you mean 'float32'"),
        ("t.py", "DECLARATIONS = {'acuracy': 'strict'}\ndef relu(x): pass", "did you mean 'accuracy'"),
        ("t.c", HEADER, "missing symbols: kp_supports, kp_run"),
        ("t.c", "int kp_abi_version(void) { return 99; }", "ABI version 99"),
        ("t.c", "int f(void) { return oops; }", "does not build:\n(.*\n)*.*oops"),
        ("t.so", "not a library", "cannot load"),
        ("t.yaml", "targt: native", "t.yaml:1: unknown key 'targt'; did you mean 'target'"),
        ("t.yaml", "target: nativ", "did you mean 'native'"),
        ("t.yaml", "target: numpy\noptions: {threads: 2}", "unknown option 'threads'"),
        ("t.yaml", "target: opencl\noptions: {device: abacus}", "no OpenCL device matches 'abacus'"),
    ],
)
def test_a_bad_target_gets_a_clear_message(here, name, content, complaint):
    with pytest.raises(BadInput, match=complaint):
        here.run(here.write(name, content), "relu")


def test_a_kernel_that_does_not_build_shows_its_log(here):
    broken = here.write("k.cl", "kernel void f(global int *x) { *x = oops; }")
    with pytest.raises(BadInput, match=r"k.cl does not build:\n(.*\n)*.*oops"):
        here.run(here.target(f"OpenCLProgram({str(broken)!r})"), "relu")


def test_without_a_compiler_the_error_says_what_to_install(here):
    assert "apt install build-essential" in here.command("run --target native --op relu", code=4, CC="no-such-cc")


@pytest.mark.slow
def test_opencl_builds_in_a_folder_with_a_space(here):
    here.write("my kernels/sign.h", "#define SIGN -")
    source = '#include "sign.h"\nkernel void neg(global float *x, global float *y) { *y = SIGN *x; }'
    program = f"p = OpenCLProgram({str(here.write('my kernels/k.cl', source))!r})"
    target = here.target(f"{program}\ndef neg(x, *, out): p.launch('neg', [1], [1], x, out)")
    assert [each.status for each in here.run(target, "neg", {"x": (1,)})] == ["pass"]


def test_only_an_opencl_program_needs_pyopencl(here):
    here.write("k.py", "import sys\nsys.modules['pyopencl'] = None\nfrom kernelproof import *\nOpenCLProgram('k.cl')")
    printed = here.shell(sys.executable, "k.py", code=1)
    assert "line 4" in printed
    assert "OpenCL targets need pyopencl" in printed
