import triton
import triton.language as tl

from kernelproof import kernel

TORCH_DEVICE = "cuda"


@triton.jit
def one_row(x, out, x_stride, out_stride, columns, BLOCK: tl.constexpr):
    row, lanes = tl.program_id(0).to(tl.int64), tl.arange(0, BLOCK)
    inside = lanes < columns
    values = tl.load(x + row * x_stride + lanes, mask=inside, other=float("-inf")).to(tl.float32)
    e = tl.exp(values - tl.max(values, 0))
    tl.store(out + row * out_stride + lanes, e / tl.sum(e, 0), mask=inside)


@kernel(dtypes=["float32", "float16", "bfloat16"], strides="rows")
def softmax(x, *, out):
    if x.ndim > 2 and not (x.is_contiguous() and out.is_contiguous()):
        raise NotImplementedError("the rows are not evenly spaced")
    x, out = (each.view(-1, each.shape[-1]) for each in (x, out))
    rows, columns = x.shape
    one_row[(rows,)](x, out, x.stride(0), out.stride(0), columns, triton.next_power_of_2(columns))
