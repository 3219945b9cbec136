"""Only a whole, honest run earns a certificate, and no edit of one goes unnoticed."""

import shutil
import subprocess
from contextlib import closing

import pytest
from msgspec import structs

from benchmarks.zoo.scoring import TARGET as ZOO_TARGET
from conftest import Workspace
from kernelproof import BadInput, Declarations
from kernelproof.datasets.profile import SHIPPED, read_profile
from kernelproof.evidence.verification import verify
from kernelproof.validation.run.checker import Checker
from kernelproof.validation.run.settings import Settings

PROFILE = """
    name: tiny
    mode: precommit
    depth: 1
    waivers: {waivers}
    special_values: {special_values}
    requires:
      - {{ops: [relu, softmax], dtypes: float32, attributes: {{beta: 1}}}}
"""
RIGHT = """
    def relu(x):
        return np.maximum(x, 0)

    def softmax(x, *, axis):
        e = np.exp(x - x.max(axis, keepdims=True))
        return e / e.sum(axis, keepdims=True)
"""
WRONG = RIGHT.replace("np.maximum(x, 0)", "np.maximum(x, 0) + (x.size > 7)")
HIDING = RIGHT.replace("return np.max", "if x.size > 7: raise NotImplementedError('{}')\n        return np.max")
CERTIFY = "certify --target target.py --profile tiny.yaml --out out --bundles 0"


def prepare(here, source, waivers=False, special_values=True):
    here.write("tiny.yaml", PROFILE.format(waivers=waivers, special_values=special_values))
    here.write("known.yaml", "waivers: {reason: <b>seven</b>, op: relu}")
    here.target(source)


@pytest.mark.slow_except(flags=["--waivers known.yaml"])
@pytest.mark.parametrize(
    ("source", "flags", "words"),
    [
        (WRONG, "", "in the way: fail: values"),
        (WRONG, "--waivers known.yaml", "in the way: waived, which the profile does not allow"),
        (WRONG, "--tolerance absolute=2", "in the way: judged by a stated tolerance"),
        (HIDING.format("not today"), "", "in the way: unsupported: not today"),
        (HIDING.format("the target declares no special values"), "", "in the way: unsupported"),
        (RIGHT, "--op relu", "in the way: not run"),
        (RIGHT, "--shard 1/2", "in the way: not run"),
        (RIGHT, "--declare products=bfloat16", "declares products=bfloat16, which the profile does not allow"),
        (RIGHT, "--declare relu.products=tf32", "case(s) of relu (float32)\n"),
    ],
)
def test_conformance_is_denied(here, source, flags, words):
    prepare(here, source, special_values=False)
    printed = here.command(f"{CERTIFY} {flags}", code=1)
    assert words in printed
    assert "denied: target.py" in printed
    assert verify(here.path / "out", None, None, 0) == 1


@pytest.mark.slow
def test_a_zoo_kernel_is_denied(here):
    here.write("p.yaml", "requires: {ops: gemm, dtypes: float32}")
    words = "certify --profile p.yaml --out out --bundles 0 --option kernel=python.gemm.last_term --target"
    assert "in the way: fail: values" in here.command(words, ZOO_TARGET, code=1)


def test_waivers_are_capped_for_each_kernel_and_printed(here, command):
    prepare(here, RIGHT.replace("np.maximum(x, 0)", "np.zeros_like(x)"), waivers=True)
    certify = f"{CERTIFY} --waivers known.yaml --in-process"
    assert "cases of relu in float32 are waived, and the profile allows 10%" in command(certify, code=1)
    here.write("tiny.yaml", f"max_waived: 1\n{(here.path / 'tiny.yaml').read_text()}")
    assert "no case of relu passed in float32, of those that a gross error would fail" in command(certify, code=1)

    here.target(WRONG)
    assert "conformant with waivers" in command(certify)
    assert "&lt;b&gt;seven&lt;/b&gt;" in (here.path / "out/certificate.html").read_text()
    assert "waived: <b>seven</b>" in command("verify out/certificate.json")


@pytest.mark.parametrize(
    ("keys", "code", "words"),
    [
        ("", 1, "in the way: inconclusive, since the target's declarations"),
        ("waivers: true", 1, "are waived, and the profile allows 10%"),
        ("waivers: true\nmax_waived: 0.9", 0, "waived: inconclusive, since the target's declarations"),
    ],
)
def test_declarations_do_not_excuse_the_cases_that_they_make_inconclusive(here, command, keys, code, words):
    here.write("d.yaml", "softmax: {precommit: {dtype: bfloat16, x: [[20000]], samples: 9}}")
    requires = "requires: {ops: softmax, dtypes: bfloat16}"
    here.write("p.yaml", f"depth: 1\ndatasets: d.yaml\nmay_declare: {{arithmetic: bfloat16}}\n{requires}\n{keys}")
    certify = "certify --target numpy --in-process --profile p.yaml --out out"
    assert words in command(f"{certify} --declare arithmetic=bfloat16", code=code)
    if not keys:
        assert "\nconformant: " in command(certify)


@pytest.fixture(scope="module")
def signed(tmp_path_factory):
    here = Workspace(tmp_path_factory.mktemp("signed"))
    for name in ("ours", "theirs"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", here.path / name], check=True)
    prepare(here, RIGHT)
    here.write("pyproject.toml", '[tool.kernelproof]\nops = ["relu"]')  # which a profile overrides
    assert "\nconformant: target.py" in here.command(f"{CERTIFY} --seed 1234 --sign ours")
    return here


@pytest.mark.slow
def test_a_signed_certificate_verifies_with_its_key_and_its_target(signed):
    assert "give --signer" in signed.command("verify out/certificate.json")
    assert "50 of 50 cases passed again" in signed.command(
        "verify out --signer ours.pub --target target.py --sample 50"
    )
    assert "is not in theirs.pub" in signed.command("verify out --signer theirs.pub", code=1)
    assert "no public SSH key" in signed.command("verify out --signer tiny.yaml", code=4)
    signed.write(
        "keys.txt",
        b"\xef\xbb\xbf"
        + b"".join((signed.path / f"{name}.pub").read_bytes() for name in ("ours", "theirs")).replace(b"\n", b"\r\n"),
    )
    signed.command("verify out --signer keys.txt")
    signed.target(RIGHT.replace("np.maximum(x, 0)", "x"), "changed/target.py")
    printed = signed.command("verify out --target changed/target.py", code=1)
    assert "FAILED: this target differs in files (target.py)" in printed
    assert "FAILED: relu/float32" in printed


@pytest.mark.slow_except(name=["certificate.json"])
@pytest.mark.parametrize("name", ["certificate.json", "certificate.json.sig", "certificate.html", "results.jsonl"])
def test_any_edit_fails(signed, tmp_path, name):
    path = shutil.copytree(signed.path / "out", tmp_path / "out") / name
    whole, step = path.read_bytes(), path.stat().st_size // 7
    edits = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole) - 2, step)]
    for content in (*edits, whole[: len(whole) // 2], b""):
        path.write_bytes(content)
        assert verify(path.parent, None, None, 0) == 1
    path.unlink()
    if name != "certificate.json":
        assert verify(path.parent, signed.path / "ours.pub", None, 0) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("cnn-float", "native"),
        ("cnn-int8", "native"),
        ("transformer", "native"),
        ("llm-serving", "numpy"),
        ("llm-training", "numpy"),
        ("blas", "cblas"),
        ("vision", "numpy"),
    ],
)
def test_a_shipped_profile_is_within_a_targets_reach(name, target):
    """Its precommit part runs elsewhere in these tests; this shows that no required case is unsupported."""
    profile = read_profile(name)[0]
    cases = structs.replace(profile, mode="precommit", depth=2).cases()
    assert {case.op for case in cases} == {op for each in profile.requires for op in each.ops}
    with closing(Checker(Settings(target=target))) as checker:
        assert [case.id for case in cases if not checker.takes(case)] == []
        assert [*profile.objections(checker.target.loaded.declarations)] == []


def test_strict_accuracy_is_required_of_a_target_if_the_profile_says_so():
    profile = structs.replace(read_profile("full")[0], accuracy="strict")
    assert len([*profile.objections(Declarations(subnormals="flush"))]) == 2
    assert [*profile.objections(Declarations(accuracy="strict"))] == []
    assert {"cnn-float", "cnn-int8", "transformer", "blas", "vision", "full"} <= SHIPPED.keys()


@pytest.mark.parametrize("name", SHIPPED)
def test_only_a_profile_with_float64_objects_to_float32_constants(name):
    profile = read_profile(name)[0]
    has_float64 = any({"float64", "all"} & {*each.dtypes} for each in profile.requires)
    assert any(profile.objections(Declarations(float32_constants=True))) == has_float64


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name: x", "`requires` must list requirements"),
        ("requires: {ops: relux, dtypes: float32}", "p.yaml:1: unknown operation 'relux'; did you mean 'relu'"),
        ("requires: {ops: relu}", "needs `ops` and `dtypes`"),
        ("requires: {ops: gemm, dtypes: int8}", "gemm has none of these dtypes"),
        ("requires: {ops: conv2d, dtypes: f32, attributes: {layout: HWC}}", "layout"),
        ("name: BLAS\nrequires: {ops: relu, dtypes: f32}", "a shipped profile is named"),
        ("name: 'cnn-float '\nrequires: {ops: relu, dtypes: f32}", "a shipped profile is named 'cnn-float'"),
        ("name: cnn_float\nrequires: {ops: relu, dtypes: f32}", "a shipped profile is named 'cnn-float'"),
        ("max_waived: 10\nrequires: {ops: relu, dtypes: f32}", "max_waived"),
        ("may_declare: {products: float8}\nrequires: {ops: relu, dtypes: f32}", "unknown value 'float8'"),
        ("format: 2\nrequires: {ops: relu, dtypes: f32}", "needs a newer kernelproof"),
    ],
)
def test_a_bad_profile_names_the_cause(here, text, words):
    with pytest.raises(BadInput, match=words):
        read_profile(str(here.write("p.yaml", text)))


def test_a_profile_as_a_windows_editor_saves_it(here):
    text = "name: p\nmax_elements: 1000\narrangements: padded\nrequires:\n- ops: relu\n  dtypes: float32\n"
    typed = "\ufeffName: p\n\nMax-Elements: 1e3\nArrangements: Padded\nRequires:\n- Ops: ReLU\n  DTypes: F32\n"
    typed = typed.replace("\n", "\r\n")
    clean = read_profile(str(here.write("clean.yaml", text)))
    assert read_profile(str(here.write("a.yaml", typed.encode()))) == clean
    assert read_profile(str(here.write("b.YML", typed.encode("utf-16-le")))) == clean
