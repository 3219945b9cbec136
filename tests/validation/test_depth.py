"""Generated cases in whole runs: narrow and slow kernels, shards, resuming, diffs and waivers."""

import json

import pytest
import yaml

RIGHT = "def matmul(a, b): return (a.astype(float) @ b).astype(a.dtype)"
LONG_ROWS = (
    "def matmul(a, b): return (a.astype(float) @ b).astype(a.dtype) + (b.shape[-1] > 40 and b.shape[-1] % 8 > 0)"
)
SPACE = "matmul: {space: {sizes: [m, n, k], fill: exact}}"
RUN = "run --target target.py --dataset space.yaml --bundles 0"


@pytest.fixture(autouse=True)
def space(here):
    here.write("space.yaml", SPACE)


def described(here, folder="out"):
    return json.loads((here.path / folder / "results.jsonl").read_text().partition("\n")[0])


def passed(here, folder="out"):
    return {id for id, line in here.results(folder).items() if line["status"] == "pass"}


@pytest.mark.parametrize(
    "source",
    [
        '@kernel(domain="a[-1] % 16 == 0 and b[-1] in (64, 128)")\ndef matmul(a, b):\n    assert b.shape[-1] >= 64',
        "def matmul(a, b):\n    if a.shape[-1] % 16 or b.shape[-1] not in (64, 128): raise NotImplementedError",
    ],
    ids=["stated", "refusing"],
)
@pytest.mark.slow
def test_a_narrow_kernel_gets_cases_that_it_takes(here, source):
    here.target(f"{source}\n    return (a.astype(float) @ b).astype(a.dtype)")
    printed = here.command(f"{RUN} --depth 6 --out out")
    assert "matmul (float32) refused some sizes, and was tested with: n of 64, 128; k in multiples of 16" in printed
    assert len(passed(here)) > 60
    assert len(here.results()) - len(passed(here)) <= 5


def test_a_crash_does_not_stop_the_search_for_what_a_kernel_takes(here):
    here.target(
        """
        def matmul(a, b):
            if a.shape[-1] % 4:
                raise NotImplementedError
            if a.shape == (4, 4) and (a == 1).all():
                os.abort()
            return (a.astype(float) @ b).astype(a.dtype)
        """
    )
    here.command(f"{RUN} --depth 3 --out out")
    assert len(here.results()) - len(passed(here)) <= 5


def test_a_c_library_states_its_domain_and_declares_for_one_kernel(here):
    source = r"""
        #include "kernelproof.h"
        int32_t kp_abi_version(void) { return KP_ABI_VERSION; }
        const char *kp_declarations(void) {
            return "{\"neg/float32\": {\"domain\": \"len(x) == 1 and x[0] % 4 == 0\", \"accuracy\": \"strict\"}}";
        }
        kp_status kp_supports(const char *op, const char *dtype, const char **parameters) {
            return strcmp(op, "neg") || strcmp(dtype, "float32") ? KP_UNSUPPORTED : KP_OK;
        }
        void kp_memory(const char *op, const char *dtype, const char *tensor, kp_needs *needs) {
            needs->strides = KP_STRIDES_DENSE;
        }
        kp_status kp_run(kp_call *call) {
            const float *x = call->inputs->data;
            float *out = call->outputs->data;
            for (int64_t i = 0; i < (call->inputs->shape[0] & -4); i++) out[i] = -x[i];
            return KP_OK;
        }
    """
    here.write("neg.c", source)
    assert "outside the kernel's domain" in here.command("run --target neg.c --depth 3 --out out")
    assert described(here)["kernel_declarations"]["neg/float32.accuracy"] == "strict"


@pytest.mark.slow
def test_shards_resuming_and_workers_give_the_cases_of_a_plain_run(here):
    here.target(RIGHT)
    here.command(f"{RUN} --depth 4 --out out")
    for number in (1, 2):
        here.command(f"{RUN} --depth 4 --shard {number}/2 --out s{number} -n {number}")
    here.command("merge s1 s2 --out merged")
    assert passed(here, "merged") == passed(here)
    assert (described(here)["depth"], described(here)["cases"]) == (4, len(here.results()))

    here.command(f"{RUN} --depth 3 --out part")
    lines = (path := here.path / "part/results.jsonl").read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-8]))
    assert "done already" in here.command(f"{RUN} --depth 4 --out part --resume")
    assert passed(here, "part") == passed(here)


@pytest.mark.slow
def test_runs_are_compared_at_the_depth_that_they_share(here):
    here.target(RIGHT)
    here.command(f"{RUN} --depth 4 --out deep")
    here.command(f"{RUN} --depth 2 --out shallow")
    for runs in ("deep shallow", "shallow deep"):
        assert here.command(f"diff {runs}").endswith("compared at 2\n\nno regression\n")

    here.write("space.yaml", SPACE.replace("exact", "sparse"))
    assert "no longer in the suite" in here.command(f"{RUN} --depth 2 --baseline deep")
    here.write("space.yaml", SPACE)
    here.target(f'@kernel(domain="a[0] > 3")\n{RIGHT}')
    assert "no longer run or supported" in here.command(f"{RUN} --depth 2 --baseline deep", code=1)


@pytest.mark.slow
def test_a_waiver_describes_a_region_and_so_holds_at_another_depth(here):
    here.target("def matmul(a, b): return (a.astype(float) @ b).astype(a.dtype) + (b.shape[-1] % 8 > 0)")
    here.write("pyproject.toml", '[tool.kernelproof]\nonly_datasets = ["space.yaml"]')
    here.command(f"{RUN} --depth 4 --out out --bundles 0", code=1)
    here.command("waive out")
    (waiver,) = yaml.safe_load((here.path / "waivers.yaml").read_text())["waivers"]
    assert "b[-1] % 8 != 0" in waiver["filter"]
    assert "waived" in here.command(f"{RUN} --depth 5 --waivers waivers.yaml")


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "failures"), [("-x", 1), ("--maxfail 3", 3), ("--maxfail 3 -n 2", 3)])
def test_a_run_stops_after_so_many_failures(here, flags, failures):
    here.target(LONG_ROWS)
    assert f", {failures} failed" in here.command(f"{RUN} --depth 12 {flags}", code=1)


@pytest.mark.slow
def test_a_slow_target_stops_at_a_whole_depth_and_says_so(here, command, monkeypatch):
    monkeypatch.setattr("kernelproof.datasets.generation.plan.PATIENCE", 0.3)  # or it would wait for a minute
    here.target("def matmul(a, b): time.sleep(0.03); return (a.astype(float) @ b).astype(a.dtype)")
    here.write("pyproject.toml", "")
    assert "since the target is slow" in command(f"{RUN} --out out")
    assert described(here)["complete"]
    here.target(RIGHT)
    here.command(f"{RUN} --depth {described(here)['depth']} --out pinned")
    assert passed(here, "pinned") == passed(here)


@pytest.mark.slow
def test_a_profile_names_its_depth(here):
    here.target(RIGHT)
    profile = "{mode: precommit, max_elements: 100, depth: %d, requires: {ops: matmul, dtypes: float32}}"
    counts = []
    for depth in (1, 3):
        here.write("p.yaml", profile % depth)
        counts.append(len(here.command("list cases --profile p.yaml").split()))
    assert counts[0] < counts[1]
    assert "conformant: target.py, profile p" in here.command("certify --target target.py --profile p.yaml --out out")
    assert len(here.results()) == counts[1]
    assert "it lists every required case" in here.command("verify out --target target.py --sample 30")


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["", ", infer=lambda x, w: matmul_shape(x, w)"], ids=["bare", "with a rule"])
def test_an_operation_with_no_dataset_gets_cases(here, rule):
    source = f"""
        from kernelproof.formulas import Ball, operation, relu, require

        def matmul_shape(x, w):
            require(len(x) == len(w) == 2 and x[1] == w[0], "they do not fit")
            return x[0], w[1]

        @operation(["float32"]{rule})
        def dense_relu(x: Ball, w: Ball) -> Ball:
            matmul_shape(x.shape, w.shape)
            return relu(x @ w)
    """
    here.write("operations.py", source)
    here.write("pyproject.toml", '[tool.kernelproof]\noperations = ["operations.py"]\ndepth = 6')
    here.target("def dense_relu(x, w): return np.maximum(x.astype(float) @ w, 0).astype(x.dtype)")
    here.command("run --target target.py --out out")
    assert len(passed(here)) > 50
    here.target("def dense_relu(x, w): return np.maximum(x[:, :16].astype(float) @ w[:16], 0).astype(x.dtype)")
    here.command("run --target target.py -x --bundles 0", code=1)
