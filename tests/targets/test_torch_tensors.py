"""Kernels that take PyTorch tensors. The tests on a GPU are skipped where there is none."""

from pathlib import Path

import pytest
import torch

from kernelproof import assert_matches

ON_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
TRITON = Path(__file__).parents[2] / "examples" / "triton_softmax" / "target.py"
RELU = """
    import torch
    TORCH_DEVICE = "{device}"

    @kernel(in_place=True)
    def relu(x, *, out):
        assert x.device.type == "{device}"
        flat = lambda tensor, extra: tensor.as_strided((tensor.numel() + extra,), (1,))
        match len(x):
            case 2: out.copy_(flat(x, 0).view(x.shape).relu())
            case 3: out[1:] = x[1:].relu()
            case 4: torch.clamp(x, min=0, out=out); x[0] += 1
            case 5: torch.clamp(x, min=0, out=out); flat(out, 1)[x.shape[1]] = 1
            case _: torch.clamp(x, min=0, out=out)

    def cast(x, *, dtype):
        return x.to(dtype)

    @kernel(prepare={{"b": lambda b: b.T.contiguous()}})
    def matmul(a, b):
        return a @ b.T
"""


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=ON_GPU)])
def test_strides_poison_and_canaries_survive(here, device):
    target = here.target(RELU.format(device=device), dtypes=("float32", "bfloat16"))
    rows = [{"x": (n, 9), "arrangement": "stepped" if n == 2 else "padded"} for n in range(2, 7)]
    rows += [{"x": (7, 9), "dtype": "bfloat16", "arrangement": how} for how in ("subtensor", "unaligned", "reversed")]
    with here.runner(target) as run:  # one process, since PyTorch takes seconds to import
        verdicts = [each.check or each.status for each in run("relu", *rows)]
        (cast,) = run("cast", {"x": (3, 4), "out.dtype": "bfloat16"})
        (product,) = run("matmul", {"a": (3, 4), "b": (4, 5)})
    assert verdicts == ["values", "unwritten", "input_modified", "out_of_bounds", "pass", "pass", "pass", "unsupported"]
    assert (cast.status, product.status) == ("pass", "pass")


@pytest.mark.slow
def test_a_device_that_is_not_there_is_bad_input(here):
    here.target('TORCH_DEVICE = "abacus"\ndef relu(x): ...')
    assert "PyTorch cannot use the device 'abacus'" in here.command("run --target target.py", code=4)


@ON_GPU
def test_an_error_on_the_device_costs_one_case(here):
    source = """
        TORCH_DEVICE = "cuda"
        def relu(x):
            return x[(x * 0 + 99).long()] if len(x) == 2 else x.relu()
    """
    results = here.run(here.target(source), "relu", {"x": (2,)}, {"x": (3,)})
    assert [each.status for each in results] == ["crash", "pass"]


@ON_GPU
@pytest.mark.parametrize(
    ("removed", "check"),
    [("", ""), (', mask=inside, other=float("-inf")', "leak: softmax"), (", mask=inside)", "out_of_bounds: softmax")],
)
def test_the_triton_example_needs_its_tail_mask(here, removed, check):
    here.write("target.py", TRITON.read_text().replace(removed, ")" * removed.endswith("inside)")))
    assert check in here.command("run --target target.py --op softmax --bundles 0", code=int(bool(check)))


@ON_GPU
@pytest.mark.parametrize("removed", ["", ".to(tl.int64)"])
def test_the_triton_example_needs_its_wide_index(here, removed):
    here.write("target.py", TRITON.read_text().replace(removed, ""))
    printed = here.command("run --target target.py --dataset huge --op softmax --timeout 300", code=int(bool(removed)))
    assert ("a call past 2,147,483,648 elements" in printed) == bool(removed)


@ON_GPU
def test_tf32_is_reported_as_reduced_precision(here):
    words = "run --target torch --option device=cuda --op matmul --op conv2d --dtype float32 --bundles 0"
    here.command(words)
    assert "consistent with TF32 products" in here.command(f"{words} --option tf32=true", code=1)
    here.command(f"{words} --option tf32=true --declare products=tf32")


@ON_GPU
def test_flash_attention_gets_hundreds_of_cases_and_needs_its_second_block_of_queries(here):
    source = (TRITON.parents[1] / "flash_attention" / "target.py").read_text()
    here.write("pyproject.toml", "")
    here.write("target.py", source)
    here.command("run --target target.py --dtype float16 --out out")
    assert sum(line.get("slack", 1) < 0.5 for line in here.results().values()) >= 200
    here.write("target.py", source.replace("return ", "y = ") + "    y[:, :, 128:256] *= 1.05\n    return y")
    here.command("run --target target.py --dtype float16 -x --bundles 0", code=1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_assert_matches_takes_tensors_that_are_in_a_graph(dtype):
    x = torch.tensor([-1, 2], dtype=dtype, requires_grad=True)
    assert_matches(x.relu(), "relu", x)
    with pytest.raises(AssertionError, match="1 of 2 elements"):
        assert_matches(x * 1, "relu", x)


@pytest.mark.slow
def test_an_option_chooses_the_backend_of_attention(here):
    narrower_values = {"queries": 3, "keys": 5, "depth": 8, "width": 4}  # which FlashAttention does not take
    results = here.run(
        "torch", "attention", narrower_values, narrower_values | {"width": 8}, options={"attention": "flash"}
    )
    assert [each.status for each in results] == ["unsupported", "pass"]
