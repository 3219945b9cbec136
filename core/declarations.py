"""What a target may say of itself. Bounds and checks follow from it; a target gives no number."""

from typing import Literal

from msgspec import Struct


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
    validates: bool = False  # invalid arguments are rejected
    large_offsets: bool = False  # elements may lie more than 2^32 apart

    @property
    def strict(self) -> bool:
        return self.accuracy == "strict"

    @property
    def may_flush(self) -> bool:
        return self.subnormals == "flush" or (self.subnormals == "default" and not self.strict)
