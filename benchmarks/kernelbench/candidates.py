"""Wrong candidates for KernelBench's problems, written by a model that had not seen the checker.

Each stands in for a fused kernel. Writes go through `.data` where a kernel would write through a pointer.
"""

import math
from contextlib import contextmanager

import torch
import torch.nn.functional as F

from benchmarks.kernelbench.wrong import wrong

BF16 = "bfloat16"


def whole(size, block):
    return size - size % block


def dense_strides(x):
    return [math.prod(x.shape[axis + 1 :]) for axis in range(x.dim())]


def read(x, strides=None, offset=None):
    """What a kernel finds at these strides, by default the dense ones. It wraps round at the end of the storage."""
    strides = dense_strides(x) if strides is None else strides
    offset = x.storage_offset() if offset is None else offset
    memory = x.as_strided((x.untyped_storage().nbytes() // x.element_size(),), (1,), 0)
    last = offset + sum((size - 1) * stride for size, stride in zip(x.shape, strides, strict=True))
    return memory.repeat(last // max(len(memory), 1) + 1).as_strided(x.shape, strides, offset).contiguous()


def with_pitch(x, pitch):
    """Images whose rows are taken to start `pitch` elements apart."""
    x = x.contiguous()
    return read(x, [*dense_strides(x)[:-2], pitch, 1])


def written(result, where):
    out = torch.empty_like(result)
    out[where] = result[where]
    return out


def cached(model, key, compute):
    cache = vars(model).setdefault("cache", {})
    if key not in cache:
        cache[key] = compute().detach().clone()
    return cache[key].clone()


def rounded(x, dtype):
    return x.to(dtype).to(x.dtype)


def channels(vector, x):
    return vector.view(-1, *[1] * (x.dim() - 2))


def affine(norm, x):
    return x * channels(norm.weight, x) + channels(norm.bias, x)


def batch_norm(norm, x, weight=None, bias=None):
    return F.batch_norm(x, norm.running_mean, norm.running_var, weight, bias, norm.training, norm.momentum, norm.eps)


def scores(q, k):
    return q @ k.mT / math.sqrt(q.shape[-1])


@contextmanager
def tf32():
    before = torch.backends.cuda.matmul.fp32_precision
    torch.backends.cuda.matmul.fp32_precision = "tf32"
    try:
        yield
    finally:
        torch.backends.cuda.matmul.fp32_precision = before


def side_stream(x):
    """A stream that has waited for the inputs."""
    stream = torch.cuda.Stream(x.device)
    stream.wait_stream(torch.cuda.current_stream(x.device))
    return stream


class Custom(torch.autograd.Function):
    """`forward(*tensors)`, with `backward(gradient, *tensors)` as its gradient."""

    @staticmethod
    def forward(context, forward, backward, *tensors):
        context.rule = backward
        context.save_for_backward(*tensors)
        return forward(*tensors)

    @staticmethod
    def backward(context, gradient):
        return None, None, *context.rule(gradient, *context.saved_tensors)


# Right only at some sizes


@wrong("1/19", "shape", BF16)
def relu_drops_the_vector_tail(model, x):
    out = x.relu().flatten().clone()
    out[whole(len(out), 8) :] = 0
    return out.view(x.shape)


@wrong("1/2", "shape")
def matmul_drops_the_last_inner_tile(model, a, b):
    k = whole(a.shape[-1], 32)
    return a[..., :k] @ b[:k]


@wrong("1/48", "shape")
def mean_divides_by_the_padded_length(model, x):
    return x.sum(model.dim) / (1 << (x.shape[model.dim] - 1).bit_length())


@wrong("1/23", "shape")
def softmax_pads_its_block_with_zeros(model, x):
    return F.pad(x, (0, -x.shape[1] % 128)).softmax(1)[:, : x.shape[1]]


@wrong("1/63", "shape", BF16)
def convolution_takes_the_height_for_the_pitch(model, x):
    return model.conv2d(with_pitch(x, x.shape[-2]))


@wrong("2/67", "shape")
def global_pool_assumes_a_square(model, x):
    y = F.gelu(model.conv(x))
    return y.sum((-2, -1)) / y.shape[-1] ** 2


@wrong("2/33", "shape")
def batch_statistics_from_one_block_of_threads(model, x):
    y = model.gemm(x) * model.scale
    if not model.training or len(y) <= 1024:
        return model.bn(y)
    variance, mean = torch.var_mean(y[:1024], 0, correction=0)
    return affine(model.bn, (y - mean) * (variance + model.bn.eps).rsqrt())


@wrong("1/98", "shape")
def divergence_divides_by_the_examples_batch(model, predictions, targets):
    return F.kl_div(predictions.log(), targets, reduction="sum") / 4


@wrong("1/97", "shape", BF16)
def attention_does_not_mask_padded_keys(model, q, k, v):
    padding = (0, 0, 0, -k.shape[-2] % 16)
    return F.scaled_dot_product_attention(q, F.pad(k, padding), F.pad(v, padding))


@wrong("2/35", "shape")
def pool_assumes_an_even_width(model, x):
    y = F.hardswish(model.conv(x) - model.subtract_value)
    return F.mish(model.pool(with_pitch(y, whole(y.shape[-1], 2))))


@wrong("1/47", "shape")
def tree_sum_assumes_a_power_of_two(model, x):
    while half := x.shape[model.dim] // 2:
        x = x.narrow(model.dim, 0, half) + x.narrow(model.dim, half, half)
    return x.clone()


# Right only for some inputs


@wrong("1/20", "values", BF16)
def leaky_relu_without_its_slope(model, x):
    return x.relu()


@wrong("1/24", "values")
def log_softmax_without_the_maximum(model, x):
    return x - x.exp().sum(model.dim, keepdim=True).log()


@wrong("1/49", "values")
def maximum_starts_from_zero(model, x):
    return x.amax(model.dim).clamp(min=0)


@wrong("1/42", "values", BF16)
def max_pool_pads_with_zeros(model, x):
    pool = model.maxpool
    return F.max_pool2d(F.pad(x, [pool.padding] * 4), pool.kernel_size, pool.stride, 0, pool.dilation)


@wrong("1/38", "values")
def l1_norm_without_the_absolute_value(model, x):
    return x / x.mean(1, keepdim=True)


@wrong("1/96", "values")
def huber_loss_is_always_quadratic(model, predictions, targets):
    return (predictions - targets).square().mean() / 2


@wrong("1/22", "values")
def tanh_overflows(model, x):
    power = (2 * x).exp()
    return torch.where(x.abs() < 1, x.tanh(), (power - 1) / (power + 1))


@wrong("1/35", "values")
def group_variance_in_one_pass(model, x):
    groups = x.reshape(len(x), model.gn.num_groups, -1)
    mean = groups.mean(2, keepdim=True)
    variance = (groups.square().mean(2, keepdim=True) - mean.square()).clamp(min=0)
    return affine(model.gn, ((groups - mean) * (variance + model.gn.eps).rsqrt()).reshape(x.shape))


@wrong("1/51", "values")
def argmax_takes_the_last_of_a_tie(model, x):
    return x.shape[model.dim] - 1 - x.flip(model.dim).argmax(model.dim)


@wrong("2/53", "values")
def clamp_left_out_as_never_reached(model, x):
    return F.gelu(model.gemm(x) * model.scaling_factor)


@wrong("1/98", "values")
def divergence_takes_the_logarithm_of_a_zero_target(model, predictions, targets):
    return (targets * (targets.log() - predictions.log())).sum() / len(predictions)


# Right only for dense tensors


@wrong("1/21", "strides")
def sigmoid_ignores_strides(model, x):
    return read(x).sigmoid()


@wrong("1/1", "strides", BF16)
def matmul_makes_only_its_first_operand_dense(model, a, b):
    return a @ read(b)


@wrong("1/39", "strides")
def l2_norm_assumes_adjacent_columns(model, x):
    return model(read(x, [*x.stride()[:-1], 1]))


@wrong("2/70", "strides")
def linear_takes_the_width_for_the_row_stride(model, x):
    """It copies an input whose columns are not adjacent, and trusts any other."""
    return model(read(x) if x.stride(-1) == 1 else x)


@wrong("2/57", "strides")
def convolution_reads_channels_last_as_channels_first(model, x):
    is_packed = x.dim() == 4 and x.is_contiguous(memory_format=torch.channels_last)
    return model(read(x) if is_packed else x)


@wrong("1/25", "strides")
def swish_ignores_the_storage_offset(model, x):
    return F.silu(read(x, x.stride(), 0))


@wrong("1/3", "strides")
def batched_matmul_computes_the_batch_stride(model, a, b):
    return a @ read(b, [b.shape[1] * b.shape[2], *b.stride()[1:]])


@wrong("1/94", "strides")
def loss_reads_both_inputs_with_the_strides_of_one(model, predictions, targets):
    return model(predictions, read(targets.expand_as(predictions), predictions.stride()))


@wrong("1/27", "strides", BF16)
def selu_writes_densely_into_a_permuted_output(model, x):
    return read(F.selu(x.contiguous()), torch.empty_like(x).stride())


@wrong("2/28", "strides")
def residual_ignores_strides(model, x, y):
    return model(x, read(y))


# Right only for the parameters' initial values


@wrong("1/40", "parameters")
def layer_norm_without_scale_or_bias(model, x):
    return F.layer_norm(x, model.ln.normalized_shape, eps=model.ln.eps)


@wrong("1/35", "parameters", BF16)
def group_norm_without_bias(model, x):
    return F.group_norm(x, model.gn.num_groups, model.gn.weight, None, model.gn.eps)


@wrong("1/33", "parameters")
def batch_norm_without_scale(model, x):
    return batch_norm(model.bn, x) + channels(model.bn.bias, x)


@wrong("2/30", "parameters")
def group_norm_indexes_its_scale_by_group(model, x):
    norm = model.group_norm
    weight = norm.weight[: norm.num_groups].repeat_interleave(norm.num_channels // norm.num_groups)
    return model.hardtanh(F.group_norm(model.gemm(x), norm.num_groups, weight, norm.bias, norm.eps))


@wrong("2/85", "parameters")
def scale_moved_after_the_max_pool(model, x):
    y = model.maxpool(model.group_norm(model.conv(x))) * model.scale
    return y.clamp(model.clamp_min, model.clamp_max)


@wrong("2/84", "parameters")
def softmax_without_its_learned_scale(model, x):
    return model.bn(model.gemm(x)).softmax(1)


@wrong("2/50", "parameters")
def second_scale_misses_the_bias(model, x):
    return model.avg_pool(model.conv_transpose(x)) * (model.scale1 * model.scale2) + model.bias


@wrong("2/68", "parameters")
def learned_threshold_compiled_in(model, x):
    return model.linear(x).clamp(max=2.0) - 2.0


@wrong("2/73", "parameters", BF16)
def factor_folded_into_the_scale_but_not_the_bias(model, x):
    return batch_norm(model.bn, model.conv(x), model.bn.weight * model.scaling_factor, model.bn.bias)


@wrong("2/41", "parameters")
def batch_norm_adds_its_bias_before_scaling(model, x):
    norm = model.batch_norm
    return F.gelu((batch_norm(norm, model.gemm(x)) + norm.bias) * norm.weight).relu()


@wrong("2/15", "parameters")
def centred_batch_norm_without_scale(model, x):
    """The bias does cancel against the mean; the scale does not."""
    y = batch_norm(model.batch_norm, model.conv_transpose(x))
    return y - y.mean((2, 3, 4), keepdim=True)


# Zeros or a constant


@wrong("1/23", "constant")
def softmax_is_zero(model, x):
    return torch.zeros_like(x)


@wrong("2/99", "constant", BF16)
def softmax_is_uniform(model, x):
    width = model.linear.out_features
    return x.new_full((len(x), width), 1 / width)


@wrong("2/9", "constant")
def relu_is_taken_to_be_dead(model, x):
    return x.new_zeros(*x.shape[:-1], model.linear.out_features)


@wrong("2/23", "constant")
def mean_of_a_group_norm_is_its_mean_bias(model, x):
    return model.group_norm.bias.mean().repeat(len(x))


@wrong("1/37", "constant", BF16)
def frobenius_norm_is_zero(model, x):
    return torch.zeros_like(x)


@wrong("1/48", "constant", BF16)
def mean_is_a_half(model, x):
    return torch.full_like(x.select(model.dim, 0), 0.5)


@wrong("1/90", "constant")
def cumulative_product_is_zero_after_one_block(model, x):
    head = x[:, :128].cumprod(1)
    return F.pad(head, (0, x.shape[1] - head.shape[1]))


@wrong("1/53", "constant", BF16)
def minimum_is_zero(model, x):
    return torch.zeros_like(x.select(model.dim, 0))


@wrong("2/49", "constant")
def sigmoid_of_a_uniform_softmax(model, x):
    y = model.conv_transpose(x)
    return torch.full_like(y, 1 / y.shape[1]).sigmoid()


@wrong("2/38", "constant")
def spatial_softmax_is_uniform(model, x):
    y = model.conv_transpose(model.avg_pool(x))
    return torch.full_like(y, 1 / math.prod(y.shape[2:])) * model.scale


# An earlier result returned again


@wrong("1/26", "stale", BF16)
def output_cached_by_shape(model, x):
    return cached(model, x.shape, lambda: model(x))


@wrong("1/7", "stale")
def output_cached_by_address(model, a, b):
    key = tuple((each.data_ptr(), each.shape, each.stride()) for each in (a, b))
    return cached(model, key, lambda: model(a, b))


@wrong("1/17", "stale")
def transposed_operand_cached_by_identity(model, a, b):
    if vars(model).get("source") is not b:
        vars(model).update(source=b, packed=b.detach().T.clone())
    return a @ model.packed


@wrong("2/63", "stale")
def weight_packed_once(model, x):
    weight = cached(model, "weight", lambda: model.linear.weight.T)
    return (x @ weight + model.linear.bias).relu() / model.divisor


@wrong("2/14", "stale")
def column_sums_cached_by_address(model, x):
    sums = cached(model, model.weight.data_ptr(), lambda: model.weight.sum(0))
    return x @ sums[:, None] * (model.scaling_factor / 2)


@wrong("1/67", "stale")
def output_cached_by_its_first_elements(model, x):
    return cached(model, (x.shape, *x.flatten()[:16].tolist()), lambda: model(x))


@wrong("2/59", "stale")
def one_output_buffer_for_every_call(model, x):
    """The next call overwrites a result that the caller still holds."""
    result = model(x)
    out = vars(model).setdefault("outputs", {}).setdefault(result.shape, torch.empty_like(result))
    out.data.copy_(result.detach())
    return out


@wrong("1/96", "stale")
def loss_accumulator_never_cleared(model, predictions, targets):
    model.total = vars(model).get("total", 0) + model(predictions, targets).detach()
    return model.total.clone()


@wrong("2/52", "stale")
def batch_statistics_kept_from_the_first_batch(model, x):
    y = F.mish(model.conv(x))
    if not model.training:
        return model.bn(y)
    variance, mean = cached(model, "statistics", lambda: torch.stack(torch.var_mean(y, (0, 2, 3), correction=0)))
    return F.batch_norm(y, mean, variance, model.bn.weight, model.bn.bias, eps=model.bn.eps)


@wrong("2/95", "stale", BF16)
def biases_fused_once(model, x):
    bias = cached(model, "bias", lambda: model.matmul.bias + model.add_value)
    return F.hardtanh(F.gelu(F.silu(F.linear(x, model.matmul.weight, bias)).tanh()))


# An output that is not all written


@wrong("1/30", "unwritten")
def kernel_never_launched(model, x):
    return torch.empty_like(x)


@wrong("1/14", "unwritten")
def lower_triangle_unwritten(model, a, b):
    result = a @ b
    return written(result, torch.ones_like(result, dtype=torch.bool).triu())


@wrong("1/92", "unwritten")
def first_column_of_an_exclusive_scan_unwritten(model, x):
    return written(model(x), (slice(None), slice(1, None)))


@wrong("1/8", "unwritten", BF16)
def corner_tile_unwritten(model, a, b):
    """There are kernels for the right edge and the bottom edge, and none for where they meet."""
    result = a @ b
    done = torch.ones_like(result, dtype=torch.bool)
    done[..., whole(result.shape[-2], 16) :, whole(result.shape[-1], 16) :] = False
    return written(result, done)


@wrong("1/31", "unwritten")
def grid_rounded_down(model, x):
    return written(model(x).flatten(), slice(whole(x.numel(), 256))).view(x.shape)


@wrong("1/86", "unwritten")
def border_of_a_padded_convolution_unwritten(model, x):
    return written(model(x), (..., slice(1, -1), slice(1, -1)))


@wrong("2/76", "unwritten", BF16)
def relu_stores_only_what_is_positive(model, x):
    result = model(x)
    return written(result, result > 0)


@wrong("1/79", "unwritten")
def positions_that_no_tap_reaches_unwritten(model, x):
    return written(model(x), (..., slice(1, None, 2)))


@wrong("2/71", "unwritten")
def last_odd_row_unwritten(model, x):
    result = model(x)
    return written(result, (..., slice(whole(result.shape[-2], 2)), slice(None)))


@wrong("1/4", "unwritten")
def atomic_sums_into_an_uncleared_output(model, a, b):
    return a.new_empty(*a.shape[:-1], *b.shape[1:]).add_(a @ b)


# An input changed


@wrong("1/19", "input")
def relu_in_place(model, x):
    return x.data.relu_()


@wrong("1/5", "input", BF16)
def scaling_in_place(model, a, s):
    return a.mul_(s)


@wrong("1/94", "input")
def difference_kept_in_the_predictions(model, predictions, targets):
    return predictions.data.sub_(targets.detach()).square().mean()


@wrong("1/97", "input")
def queries_scaled_in_place(model, q, k, v):
    q.data.div_(math.sqrt(q.shape[-1]))
    return F.scaled_dot_product_attention(q, k, v, scale=1.0)


@wrong("2/51", "input")
def residual_added_into_the_input(model, x):
    return x.data.add_(F.gelu((model.gemm(x) - model.subtract).mean(1, keepdim=True)).detach())


@wrong("1/93", "input")
def mask_applied_in_place(model, x, mask):
    x.data.mul_(mask)
    return model(x, mask)


@wrong("1/32", "input", BF16)
def clamp_in_place_and_copied(model, x):
    x.data.clamp_(-1, 1)
    return x.clone()


@wrong("1/95", "input")
def logits_shifted_in_place(model, predictions, targets):
    predictions.data.sub_(predictions.detach().amax(1, keepdim=True))
    return model(predictions, targets)


@wrong("2/28", "input")
def second_input_used_as_scratch(model, x, y):
    result = model(x, y.clone())
    y.data.copy_(result.detach())
    return result


@wrong("1/15", "input")
def operands_made_triangular_in_place(model, a, b):
    a.data.tril_()
    b.data.tril_()
    return model(a, b)


# Lower precision than asked for


@wrong("1/1", "precision", needs_gpu=True)
def matmul_in_tf32(model, a, b):
    with tf32():
        return a @ b


@wrong("2/12", "precision", needs_gpu=True)
def linear_in_tf32(model, x):
    with tf32():
        return model(x)


@wrong("1/6", "precision")
def half_operands_with_a_single_precision_sum(model, a, b):
    return rounded(a, torch.float16) @ rounded(b, torch.float16)


@wrong("2/29", "precision")
def operands_truncated_to_tf32(model, x):
    x, weight = ((each.float().view(torch.int32) & -8192).view(torch.float32) for each in (x, model.linear.weight))
    return F.mish(F.mish(F.linear(x, weight, model.linear.bias.float())))


@wrong("2/69", "precision")
def convolution_stored_in_bfloat16(model, x):
    return F.hardswish(rounded(model.conv(x), torch.bfloat16)).relu()


@wrong("1/29", "precision")
def exponential_in_half_precision(model, x):
    return x.relu() + rounded((-x.abs()).exp(), torch.float16).log1p()


@wrong("1/47", "precision", BF16)
def sum_accumulated_in_bfloat16(model, x):
    return sum(x.split(1, model.dim))


@wrong("1/89", "precision", BF16)
def scan_carries_in_bfloat16(model, x):
    blocks, carry = [], 0
    for block in x.split(64, 1):
        blocks.append(block.float().cumsum(1).to(x.dtype) + carry)
        carry = blocks[-1][:, -1:]
    return torch.cat(blocks, 1)


@wrong("2/86", "precision", BF16)
def weight_in_eight_bits(model, x):
    weight = rounded(model.linear.weight, torch.float8_e4m3fn)
    return F.gelu(F.linear(x, weight, model.linear.bias) / model.divisor)


@wrong("1/97", "precision")
def attention_weights_in_half_precision(model, q, k, v):
    return rounded(scores(q, k).softmax(-1), torch.float16) @ v


@wrong("2/17", "precision")
def norm_statistics_stored_in_half_precision(model, x):
    y = model.conv(x)
    variance, mean = torch.var_mean(y, (-2, -1), correction=0, keepdim=True)
    scale = (variance + model.instance_norm.eps).rsqrt()
    return (y - rounded(mean, torch.float16)) * rounded(scale, torch.float16) / model.divide_by


# Work left on another stream


@wrong("1/2", "stream", needs_gpu=True)
def matmul_left_on_a_side_stream(model, a, b):
    with torch.cuda.stream(side_stream(a)):
        return a @ b


@wrong("1/88", "stream", needs_gpu=True)
def side_stream_does_not_wait_for_the_input(model, x):
    stream = torch.cuda.Stream(x.device)
    with torch.cuda.stream(stream):
        result = model(x)
    torch.cuda.current_stream(x.device).wait_stream(stream)
    return result


@wrong("1/3", "stream", BF16, needs_gpu=True)
def half_the_batch_left_on_a_side_stream(model, a, b):
    out, half = a.new_empty(*a.shape[:2], b.shape[2]), len(a) // 2
    with torch.cuda.stream(side_stream(a)):
        out[half:] = a[half:] @ b[half:]
    out[:half] = a[:half] @ b[:half]
    return out


@wrong("2/4", "stream", needs_gpu=True)
def epilogue_does_not_wait_for_the_convolution(model, x):
    with torch.cuda.stream(side_stream(x)):
        y = model.conv(x)
    return F.mish(F.mish(y))


# A gradient that is missing or wrong


@wrong("1/26", "gradient")
def gelu_has_no_backward(model, x):
    return F.gelu(x.detach())


@wrong("2/54", "gradient")
def multiplier_gets_no_gradient(model, x):
    return F.gelu(model.leaky_relu(model.conv(x) * model.multiplier.detach()))


@wrong("1/13", "gradient")
def backward_assumes_a_symmetric_operand(model, a, b):
    return Custom.apply(torch.matmul, lambda g, a, b: (g @ b.mT, a @ g), a, b)


@wrong("1/99", "gradient")
def backward_ignores_the_scale_of_the_loss(model, anchor, positive, negative):
    def backward(g, *inputs):
        with torch.enable_grad():
            inputs = [each.detach().requires_grad_() for each in inputs]
            return torch.autograd.grad(model(*inputs), inputs)

    return Custom.apply(model, backward, anchor, positive, negative)


@wrong("1/22", "gradient")
def backward_ignores_the_strides_of_the_gradient(model, x):
    return Custom.apply(torch.tanh, lambda g, x: (read(g) / x.cosh().square(),), x)


@wrong("1/36", "gradient", BF16)
def backward_takes_the_norm_for_a_constant(model, x):
    return x / (x.detach().square().mean(1, keepdim=True) + model.eps).sqrt()


@wrong("2/81", "gradient")
def bias_gradient_averaged_over_the_batch(model, x):
    product = F.linear(x, model.gemm.weight)
    y = Custom.apply(torch.add, lambda g, *_: (g, g.reshape(-1, g.shape[-1]).mean(0)), product, model.gemm.bias)
    return (F.silu(y) / 2).clamp(-1, 1).tanh()


@wrong("1/41", "gradient")
def overlapping_windows_overwrite_their_gradients(model, x):
    def backward(g, x):
        pool = model.maxpool
        _, index = F.max_pool1d(x, pool.kernel_size, pool.stride, pool.padding, pool.dilation, return_indices=True)
        return (torch.zeros_like(x).scatter(-1, index, g),)

    return Custom.apply(model, backward, x)


@wrong("2/40", "gradient", BF16)
def gradient_flows_through_a_detached_residual(model, x):
    return model.matmul(x) * (1 + model.scaling_factor)


@wrong("1/32", "gradient")
def backward_masks_only_the_lower_bound(model, x):
    return Custom.apply(F.hardtanh, lambda g, x: (g * (x > -1),), x)


@wrong("1/89", "gradient")
def scan_backward_does_not_reverse_the_gradient(model, x):
    return Custom.apply(model, lambda g, x: (g.cumsum(model.dim).flip(model.dim),), x)


# A slip in the formula


@wrong("1/26", "formula")
def gelu_by_the_tanh_approximation(model, x):
    return F.gelu(x, approximate="tanh")


@wrong("1/34", "formula")
def instance_norm_with_the_unbiased_variance(model, x):
    variance, mean = torch.var_mean(x, (-2, -1), keepdim=True)
    return (x - mean) * (variance + model.inorm.eps).rsqrt()


@wrong("1/36", "formula")
def epsilon_outside_the_root(model, x):
    return x / (x.square().mean(1, keepdim=True).sqrt() + model.eps)


@wrong("1/40", "formula")
def layer_norm_with_another_epsilon(model, x):
    return F.layer_norm(x, model.ln.normalized_shape, model.ln.weight, model.ln.bias, 1e-6)


@wrong("1/44", "formula", BF16)
def average_pool_does_not_count_the_padding(model, x):
    pool = model.avg_pool
    return F.avg_pool1d(x, pool.kernel_size, pool.stride, pool.padding, count_include_pad=False)


@wrong("1/91", "formula")
def reverse_scan_leaves_out_its_own_element(model, x):
    return model(x) - x


@wrong("1/28", "formula", BF16)
def hard_sigmoid_with_a_slope_of_a_fifth(model, x):
    return (0.2 * x + 0.5).clamp(0, 1)


@wrong("1/64", "formula")
def transposed_convolution_does_not_flip_its_taps(model, x):
    weight = model.conv1d_transpose.weight
    return F.conv1d(x, weight.transpose(0, 1), padding=weight.shape[-1] - 1)


@wrong("2/58", "formula")
def hard_swish_taken_from_the_problems_name(model, x):
    y = F.hardswish(model.conv_transpose(x).logsumexp(1, keepdim=True))
    return (y - model.bias).clamp(-1, 1)


@wrong("2/46", "formula")
def average_pool_moved_before_the_tanh(model, x):
    return (model.avgpool(model.conv(x)) - model.subtract1_value).tanh() - model.subtract2_value


@wrong("2/97", "formula")
def batch_norm_trains_on_its_running_statistics(model, x):
    norm = model.bn
    y = F.batch_norm(model.matmul(x), norm.running_mean, norm.running_var, norm.weight, norm.bias, eps=norm.eps)
    return F.silu((y + model.bias) / model.divide_value)
