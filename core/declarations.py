"""What a target may say of itself. Bounds and checks follow from it; a target gives no number."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, Literal

from msgspec import Struct, structs

from kernelproof.core.conversion import stated_fields
from kernelproof.core.dtypes import DTYPES, as_dtype
from kernelproof.core.errors import BadInput, choose, located, require


class Declarations(Struct, frozen=True, kw_only=True):
    accuracy: Literal["inference", "strict"] = "inference"
    # These three apply to float32 and narrower types; float64 is always computed in float64.
    arithmetic: Literal["float32", "float16", "bfloat16", "storage"] = "float32"  # `storage`: both 16-bit types
    products: Literal["float32", "tf32", "float16", "bfloat16"] = "float32"
    narrow_intermediates: bool = False
    float32_constants: bool = False  # even beside float64 tensors
    transforms: bool = False  # a convolution may be Winograd's, or go through an FFT
    # By default `inference` may flush subnormals to zero, and `strict` may not.
    subnormals: Literal["default", "keep", "flush"] = "default"
    max_drops_nan: bool = False
    special_values: bool = True
    deterministic: bool = True  # the same call twice gives the same bits
    thread_safe: bool = False  # several threads may call a kernel at once, each with its own tensors
    validates: bool = False  # invalid arguments are rejected
    large_offsets: bool = False  # elements may lie more than 2^32 apart
    quantized_activations: bool = False  # beside block-quantized weights, they go to int8 by block

    @property
    def strict(self) -> bool:
        return self.accuracy == "strict"

    @property
    def may_flush(self) -> bool:
        return self.subnormals == "flush" or (self.subnormals == "default" and not self.strict)


DOMAIN = "domain"  # beside the fields of `Declarations`: a filter that the kernel's cases must pass


def flattened(given: Any) -> dict[str, Any]:
    """Typed values by `KEY` or, for some kernels only, by `OP.KEY`, `DTYPE.KEY` or `OP/DTYPE.KEY`.

    `given` has such keys, or holds a mapping under the names of some kernels, which commas separate.
    """
    given = structs.asdict(given) if isinstance(given, Declarations) else given
    require(isinstance(given, Mapping), f"expected keys and values, got {given!r:.80}")
    flat: dict[str, Any] = {}
    for key, value in given.items():
        kernels, _, name = str(key).rpartition(".")
        kernels, stated = (str(key), value) if isinstance(value, Mapping) else (kernels, {name: value})
        with located(getattr(given, "places", {}).get(key)):
            for scope in kernels.lower().replace(" ", "").split(","):
                flat |= {f"{scope}.{name}".lstrip("."): item for name, item in _typed(stated, scope).items()}
    return flat


def _typed(stated: Mapping[Any, Any], scope: str) -> dict[str, Any]:
    lowered = {str(key).lower(): value for key, value in stated.items()}
    domains = {DOMAIN: str(lowered[DOMAIN])} if scope and DOMAIN in lowered else {}
    others = {key: value for key, value in stated.items() if str(key).lower() not in domains}
    return stated_fields(others, Declarations) | domains


def overlaid(own: Mapping[str, Any], given: Mapping[str, Any], ops: Collection[str]) -> dict[str, Any]:
    """Flat declarations, with every name spelled in full. One that is `given` holds for all kernels that it covers."""
    own, given = ({_spelled(key, ops): value for key, value in each.items()} for each in (own, given))
    return {key: value for key, value in own.items() if key.rpartition(".")[2] not in given} | given


def _spelled(key: str, ops: Collection[str]) -> str:
    scope, dot, name = key.rpartition(".")
    op, slash, dtype = scope.partition("/")
    if slash:
        return f"{choose('operation', op, ops)}/{as_dtype(dtype).name}.{name}"
    if dot and scope not in ops:
        with suppress(BadInput):
            return f"{as_dtype(scope).name}.{name}"
        choose("operation or dtype", scope, [*ops, *DTYPES])
    return key


def for_kernel(general: Declarations, scoped: Mapping[str, Any], op: str, dtype: str) -> tuple[Declarations, str]:
    """Its declarations and its domain. The narrowest statement wins."""
    stated: dict[str, Any] = {}
    for scope in (dtype, op, f"{op}/{dtype}"):
        stated |= {key.removeprefix(f"{scope}."): value for key, value in scoped.items() if key.startswith(f"{scope}.")}
    domain = stated.pop(DOMAIN, "")
    return structs.replace(general, **stated), domain
