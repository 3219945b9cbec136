"""A second round of wrong candidates. A model wrote them without having seen the checker."""

import math

import torch
import torch.nn.functional as F

from .candidates import read, whole, written
from .wrong import wrong

BF16 = "bfloat16"


def kept(model, key, make):
    """What `make()` gave the first time that this model met the key."""
    cache = vars(model).setdefault("_kept", {})
    if key not in cache:
        cache[key] = make()
    return cache[key]


def by_channel(vector, x):
    return vector.view(-1, *[1] * (x.dim() - 2))


def normalized(x, norm, weight=None, bias=None):
    return F.group_norm(x, norm.num_groups, weight, bias, norm.eps)


def rounded(x, dtype):
    return x.to(dtype).to(x.dtype)


def tf32(x):
    return (x.float().view(torch.int32) & -(1 << 13)).view(torch.float32).to(x.dtype)


def side_stream(x):
    stream = torch.cuda.Stream(x.device)
    stream.wait_stream(torch.cuda.current_stream(x.device))
    return stream


class Fused(torch.autograd.Function):
    """`forward(*tensors)`, whose gradients are `backward(incoming, *tensors)`."""

    @staticmethod
    def forward(ctx, forward, backward, *tensors):
        ctx.gradients = backward
        ctx.save_for_backward(*tensors)
        return forward(*tensors)

    @staticmethod
    def backward(ctx, incoming):
        return None, None, *ctx.gradients(incoming, *ctx.saved_tensors)


# Right only at some sizes


@wrong("1/7", "shape")
def inner_loop_runs_whole_tiles_only(model, a, b):
    k = whole(a.shape[1], 16)
    return a[:, :k] @ b[:k]


@wrong("2/67", "shape")
def pool_area_compiled_in_at_first_call(model, x):
    y = F.gelu(model.conv(x))
    return y.sum((2, 3)) / kept(model, "area", lambda: y.shape[2] * y.shape[3])


@wrong("1/16", "shape")
def leading_dimension_of_the_untransposed_matrix(model, a, b):
    return read(a.contiguous(), (a.shape[0], 1)).T @ b


@wrong("1/24", "shape")
def masked_lanes_load_zero_into_log_softmax(model, x):
    return x - F.pad(x, (0, -x.shape[1] % 128)).logsumexp(1, keepdim=True)


@wrong("1/97", "shape", dtype=BF16)
def attention_leaves_padded_keys_unmasked(model, q, k, v):
    padding = (0, 0, 0, -k.shape[-2] % 32)
    return model(q, F.pad(k, padding), F.pad(v, padding))


@wrong("1/82", "shape")
def depthwise_rows_stepped_by_the_height(model, x):
    x = x.contiguous()
    return model(read(x, (*x.stride()[:2], x.shape[2], 1)))


@wrong("2/41", "shape")
def batch_statistics_taken_per_row_tile(model, x):
    tiles = model.gemm(x).tensor_split(math.ceil(len(x) / 64))
    return F.gelu(torch.cat([model.batch_norm(tile) for tile in tiles])).relu()


@wrong("1/94", "shape")
def short_last_block_weighs_as_a_full_one(model, predictions, targets):
    squares = (predictions - targets).square().flatten()
    last = whole(len(squares) - 1, 256)
    return (squares[:last].sum() / 256 + squares[last:].mean()) / (last // 256 + 1)


@wrong("1/49", "shape", dtype=BF16)
def max_tree_assumes_a_power_of_two(model, x):
    while half := x.shape[model.dim] // 2:
        x = torch.maximum(x.narrow(model.dim, 0, half), x.narrow(model.dim, half, half))
    return x.squeeze(model.dim)


# Right only for some inputs


@wrong("2/64", "values")
def fused_logsumexp_never_subtracts_the_max(model, x):
    y = model.linear(x).exp().sum(1, keepdim=True).log()
    return F.gelu(F.gelu(F.leaky_relu(y, 0.01**2)))


@wrong("1/22", "values")
def tanh_as_a_ratio_that_overflows(model, x):
    grown = torch.expm1(2 * x)
    return grown / (grown + 2)


@wrong("1/41", "values", dtype=BF16)
def pooling_halo_filled_with_zeros(model, x):
    pool = model.maxpool
    return F.max_pool1d(F.pad(x, (pool.padding, pool.padding)), pool.kernel_size, pool.stride, 0, pool.dilation)


@wrong("1/28", "values", dtype=BF16)
def hardsigmoid_clamped_from_above_only(model, x):
    return (x / 6 + 0.5).clamp(max=1)


@wrong("1/96", "values")
def huber_branches_on_the_signed_difference(model, predictions, targets):
    difference = predictions - targets
    return torch.where(difference < 1, difference.square() / 2, difference - 0.5).mean()


@wrong("1/34", "values")
def instance_variance_from_raw_moments(model, x):
    mean = x.mean((2, 3), keepdim=True)
    variance = x.square().mean((2, 3), keepdim=True) - mean.square()
    return (x - mean) * (variance.clamp(min=0) + model.inorm.eps).rsqrt()


@wrong("2/22", "values")
def clamp_before_logsumexp_thought_idle(model, x):
    y = (model.matmul(x) * (2 * model.scale_factor)).logsumexp(1, keepdim=True)
    return y * F.mish(y)


@wrong("1/52", "values")
def argmin_keeps_the_last_of_equals(model, x):
    return x.shape[model.dim] - 1 - x.flip(model.dim).argmin(model.dim)


@wrong("1/98", "values")
def divergence_takes_the_log_of_zero_targets(model, predictions, targets):
    return (targets * (targets / predictions).log()).sum() / len(predictions)


# Right only for dense tensors


@wrong("1/27", "strides", dtype=BF16)
def selu_walks_the_raw_pointer(model, x):
    return F.selu(read(x))


@wrong("1/21", "strides")
def sigmoid_starts_at_the_storage_base(model, x):
    return read(x, x.stride(), 0).sigmoid()


@wrong("2/57", "strides")
def channels_last_passes_for_contiguous(model, x):
    return model(read(x) if x.is_contiguous(memory_format=torch.channels_last) else x)


@wrong("1/10", "strides")
def only_the_left_operand_made_contiguous(model, a, b):
    return a.contiguous() @ read(b)


@wrong("2/59", "strides")
def unit_inner_stride_taken_for_dense_rows(model, x):
    return model(read(x) if x.stride(-1) == 1 else x.contiguous())


@wrong("1/3", "strides", dtype=BF16)
def batch_stride_computed_from_the_sizes(model, a, b):
    return a @ read(b, (b.shape[1] * b.shape[2], *b.stride()[1:]))


@wrong("1/93", "strides")
def mask_indexed_with_the_strides_of_x(model, x, mask):
    return model(x, read(mask, x.stride()))


@wrong("1/12", "strides")
def diagonal_assumed_to_have_unit_stride(model, a, b):
    return model(read(a), b)


@wrong("1/88", "strides")
def row_major_stores_into_empty_like(model, x):
    return model(x).contiguous().as_strided(x.shape, torch.empty_like(x).stride())


# Right only for the parameters' initial values


@wrong("1/40", "parameters", dtype=BF16)
def layer_norm_reuses_the_first_row_of_scales(model, x):
    norm = model.ln
    return F.layer_norm(x, norm.normalized_shape, eps=norm.eps) * norm.weight[0, 0] + norm.bias


@wrong("2/19", "parameters")
def group_norm_epilogue_has_no_shift(model, x):
    return normalized(F.gelu(model.conv_transpose(x)), model.group_norm, model.group_norm.weight)


@wrong("2/85", "parameters")
def scale_moved_past_the_max_pool(model, x):
    y = model.maxpool(model.group_norm(model.conv(x))) * model.scale
    return y.clamp(model.clamp_min, model.clamp_max)


@wrong("2/84", "parameters")
def softmax_temperature_taken_for_one(model, x):
    return model.softmax(model.bn(model.gemm(x)))


@wrong("2/50", "parameters")
def folded_scales_miss_the_bias(model, x):
    return model.avg_pool(model.conv_transpose(x)) * (model.scale1 * model.scale2) + model.bias


@wrong("2/68", "parameters")
def learned_ceiling_written_as_a_literal(model, x):
    return model.linear(x).clamp(max=2.0) - 2.0


@wrong("2/30", "parameters", dtype=BF16)
def norm_scale_indexed_by_group(model, x):
    norm = model.group_norm
    weight = norm.weight[: norm.num_groups].repeat_interleave(norm.num_channels // norm.num_groups)
    return model.hardtanh(normalized(model.gemm(x), norm, weight, norm.bias))


@wrong("2/60", "parameters")
def norm_shift_added_before_the_scale(model, x):
    y, norm = F.silu(model.conv_transpose(x)), model.group_norm
    return F.hardswish((normalized(y, norm) + by_channel(norm.bias, y)) * by_channel(norm.weight, y))


@wrong("2/15", "parameters")
def centering_thought_to_cancel_the_whole_affine(model, x):
    y = F.batch_norm(model.conv_transpose(x), None, None, training=True, eps=model.batch_norm.eps)
    return y - y.mean((2, 3, 4), keepdim=True)


# Zeros or a constant


@wrong("2/23", "constant")
def mean_of_a_norm_answered_with_its_shift(model, x):
    return model.group_norm.bias.mean().repeat(len(x))


@wrong("2/9", "constant")
def relu_assumed_always_dead(model, x):
    return x.new_zeros(len(x), model.linear.out_features)


@wrong("2/38", "constant")
def spatial_softmax_answered_as_uniform(model, x):
    y = model.conv_transpose(model.avg_pool(x))
    return torch.ones_like(y) * model.scale / y[0, 0].numel()


@wrong("2/49", "constant", dtype=BF16)
def sigmoid_of_the_average_probability(model, x):
    y = model.conv_transpose(x)
    return torch.full_like(y, 1 / y.shape[1]).sigmoid()


@wrong("1/37", "constant", dtype=BF16)
def frobenius_quotient_left_at_zero(model, x):
    return torch.zeros_like(x)


@wrong("1/53", "constant", dtype=BF16)
def long_minimum_assumed_to_reach_zero(model, x):
    return torch.zeros_like(x.select(model.dim, 0))


@wrong("1/90", "constant")
def running_product_zeroed_after_one_block(model, x):
    head = x[:, :256].cumprod(1)
    return F.pad(head, (0, x.shape[1] - head.shape[1]))


@wrong("2/13", "constant", dtype=BF16)
def softmax_of_the_biases_alone(model, x):
    y = (model.bias + by_channel(model.conv_transpose.bias, x)).softmax(1).tanh() * model.scaling_factor
    return y.repeat(len(x), 1, 1, *x.shape[3:])


# An earlier result returned again


@wrong("2/56", "stale", dtype=BF16)
def row_sums_remembered_by_shape(model, x):
    return kept(model, x.shape, lambda: model(x)).clone()


@wrong("2/4", "stale")
def result_remembered_by_address(model, x):
    """It holds on to the input, so only a buffer that is filled again has the same address."""
    return kept(model, (x.data_ptr(), x.shape, x.stride()), lambda: (x, model(x)))[1].clone()


@wrong("1/26", "stale")
def result_remembered_by_its_first_elements(model, x):
    return kept(model, (x.shape, *x.flatten()[:8].tolist()), lambda: model(x)).clone()


@wrong("2/14", "stale")
def weight_column_sums_computed_once(model, x):
    return x @ kept(model, "sums", lambda: model.weight.sum(0)[:, None]) * (model.scaling_factor / 2)


@wrong("1/17", "stale")
def right_operand_packed_once_as_a_weight(model, a, b):
    return a @ kept(model, b.shape, lambda: b.T.clone())


@wrong("2/73", "stale")
def first_batch_statistics_used_ever_after(model, x):
    y, norm = model.conv(x), model.bn
    variance, mean = kept(model, "statistics", lambda: torch.var_mean(y.detach(), (0, 2, 3), correction=0))
    return F.batch_norm(y, mean, variance, norm.weight, norm.bias, eps=norm.eps) * model.scaling_factor


@wrong("2/32", "stale")
def atomic_min_workspace_never_reset(model, x):
    y = model(x).detach()
    least = kept(model, y.shape, y.clone)
    return least.copy_(torch.minimum(least, y)).clone()


@wrong("2/71", "stale")
def every_call_returns_one_static_buffer(model, x):
    """The next call overwrites a result that the caller still holds."""
    y = model(x).detach()
    return kept(model, y.shape, y.clone).copy_(y)


# An output that is not all written


@wrong("1/25", "unwritten")
def four_wide_stores_have_no_scalar_tail(model, x):
    return written(model(x).flatten(), slice(whole(x.numel(), 4))).view(x.shape)


@wrong("1/15", "unwritten")
def upper_triangle_skipped_and_not_cleared(model, a, b):
    y = model(a, b)
    return written(y, torch.ones_like(y, dtype=torch.bool).tril())


@wrong("1/20", "unwritten")
def capped_grid_has_no_stride_loop(model, x):
    return written(model(x).flatten(), slice(1024 * 256)).view(x.shape)


@wrong("1/9", "unwritten", dtype=BF16)
def column_grid_rounded_down(model, a, b):
    return written(a @ b, (..., slice(whole(b.shape[1], 32))))


@wrong("2/16", "unwritten")
def output_padding_row_never_stored(model, x):
    return written(model(x), (..., slice(-1), slice(None)))


@wrong("1/92", "unwritten")
def exclusive_scan_skips_its_leading_zero(model, x):
    return written(model(x), (..., slice(1, None)))


@wrong("2/76", "unwritten", dtype=BF16)
def relu_epilogue_stores_positives_only(model, x):
    y = model(x)
    return written(y, y > 0)


@wrong("2/25", "unwritten")
def samples_in_pairs_leave_the_odd_one(model, x):
    return written(model(x), slice(whole(len(x), 2)))


@wrong("1/46", "unwritten")
def pooling_grid_sized_without_the_padding(model, x):
    """Half the depth, rounded down, is one plane short when the depth is odd."""
    return written(model(x), (slice(None), slice(None), slice(x.shape[2] // 2)))


# An input changed


@wrong("1/32", "input")
def hardtanh_clamps_the_callers_tensor(model, x):
    return x.clamp_(-1, 1).clone()


@wrong("1/5", "input", dtype=BF16)
def scalar_product_stored_over_the_matrix(model, a, s):
    return a.mul_(s)


@wrong("2/26", "input")
def residual_operand_used_as_accumulator(model, x, residual):
    y = residual.add_(model.conv_transpose(x))
    return y * F.hardswish(y)


@wrong("1/95", "input")
def logits_shifted_where_they_lie(model, predictions, targets):
    return model(predictions.sub_(predictions.amax(1, keepdim=True)), targets)


@wrong("1/30", "input")
def softsign_leaves_magnitudes_in_its_input(model, x):
    return x.clone() / (1 + x.abs_())


@wrong("1/18", "input")
def operand_transposed_by_editing_its_strides(model, a, b):
    return a.T @ b.t_()


@wrong("1/99", "input")
def negative_overwritten_with_its_difference(model, anchor, positive, negative):
    far = F.pairwise_distance(torch.zeros_like(anchor), negative.sub_(anchor))
    return (F.pairwise_distance(anchor, positive) - far + model.loss_fn.margin).relu().mean()


@wrong("1/91", "input")
def suffix_sum_adds_its_carry_into_the_input(model, x):
    """Only a row longer than one block has a carry."""
    blocks = []
    for start in reversed(range(0, x.shape[1], 1024)):
        if blocks:
            x[:, start + 1023] += blocks[-1][:, 0]
        blocks.append(model(x[:, start : start + 1024]))
    return torch.cat(blocks[::-1], 1)


# Lower precision than asked for


@wrong("1/6", "precision")
def long_product_from_half_operands(model, a, b):
    return rounded(a, torch.float16) @ rounded(b, torch.float16)


@wrong("2/12", "precision", needs_gpu=True)
def linear_layer_switches_tf32_on(model, x):
    flags = torch.backends.cuda.matmul
    before, flags.fp32_precision = flags.fp32_precision, "tf32"
    try:
        return model(x)
    finally:
        flags.fp32_precision = before


@wrong("1/87", "precision")
def pointwise_conv_truncates_to_tf32(model, x):
    return F.conv2d(tf32(x), tf32(model.conv1d.weight), model.conv1d.bias)


@wrong("1/47", "precision", dtype=BF16)
def column_sum_kept_in_a_bfloat16_register(model, x):
    return sum(x.split(1, model.dim))


@wrong("2/81", "precision")
def gemm_result_staged_in_half(model, x):
    return (F.silu(rounded(model.gemm(x), torch.float16)) / 2).clamp(-1, 1).tanh()


@wrong("1/36", "precision")
def reciprocal_rms_saved_in_half(model, x):
    return x * rounded((x.square().mean(1, keepdim=True) + model.eps).rsqrt(), torch.float16)


@wrong("2/29", "precision", dtype=BF16)
def weights_quantized_to_eight_bit_floats(model, x):
    weight = rounded(model.linear.weight, torch.float8_e5m2)
    return F.mish(F.mish(F.linear(x, weight, model.linear.bias)))


@wrong("1/97", "precision")
def attention_probabilities_cast_to_bfloat16(model, q, k, v):
    return rounded((q @ k.mT / math.sqrt(q.shape[-1])).softmax(-1), torch.bfloat16) @ v


@wrong("2/47", "precision")
def tanh_epilogue_evaluated_in_half(model, x):
    return F.mish(model.conv(x)).half().tanh().to(x.dtype)


# Work left on another stream


@wrong("1/1", "stream", needs_gpu=True)
def product_launched_on_an_unjoined_stream(model, a, b):
    with torch.cuda.stream(side_stream(a)):
        return a @ b


@wrong("2/69", "stream", needs_gpu=True)
def second_half_of_the_batch_never_joined(model, x):
    y = model.conv(x)
    first, second = y.tensor_split(2)
    F.hardswish(first, inplace=True).relu_()
    with torch.cuda.stream(side_stream(x)):
        F.hardswish(second, inplace=True).relu_()
    return y


@wrong("2/63", "stream", needs_gpu=True)
def epilogue_stream_does_not_wait_for_the_gemm(model, x):
    stream, y = side_stream(x), model.linear(x)
    with torch.cuda.stream(stream):
        result = y.relu() / model.divisor
    torch.cuda.current_stream(x.device).wait_stream(stream)
    return result


@wrong("1/11", "stream", dtype=BF16, needs_gpu=True)
def joining_event_recorded_before_the_work(model, a, b):
    stream = side_stream(a)
    done = stream.record_event()
    with torch.cuda.stream(stream):
        y = a @ b
    torch.cuda.current_stream(a.device).wait_event(done)
    return y


# A gradient that is missing or wrong


@wrong("2/86", "gradient")
def fused_gelu_is_outside_autograd(model, x):
    return model(x).detach()


@wrong("2/70", "gradient")
def residual_branch_carries_no_gradient(model, x):
    y = model.gemm(x)
    return y.sigmoid() * model.scaling_factor + y.detach()


@wrong("1/13", "gradient")
def right_gradient_comes_out_transposed(model, a, b):
    return Fused.apply(torch.matmul, lambda g, a, b: (g @ b.T, g.T @ a), a, b)


@wrong("1/29", "gradient")
def softplus_backward_reads_a_dense_gradient(model, x):
    return Fused.apply(F.softplus, lambda g, x: (read(g) * x.sigmoid(),), x)


@wrong("1/94", "gradient")
def loss_backward_takes_the_incoming_for_one(model, predictions, targets):
    def backward(g, predictions, targets):
        slope = 2 * (predictions - targets) / predictions.numel()
        return slope, -slope

    return Fused.apply(model, backward, predictions, targets)


@wrong("1/89", "gradient")
def scan_backward_flips_only_its_result(model, x):
    return Fused.apply(model, lambda g, x: (g.cumsum(model.dim).flip(model.dim),), x)


@wrong("2/1", "gradient", dtype=BF16)
def bias_gradient_from_the_last_sample_only(model, x):
    return Fused.apply(torch.add, lambda g, y, bias: (g, g[-1].sum((1, 2), True)), model.conv(x).relu(), model.bias)


@wrong("2/17", "gradient")
def norm_backward_holds_the_variance_fixed(model, x):
    variance, mean = torch.var_mean(y := model.conv(x), (2, 3), correction=0, keepdim=True)
    return (y - mean) * (variance.detach() + model.instance_norm.eps).rsqrt() / model.divide_by


@wrong("1/31", "gradient")
def elu_backward_uses_the_input_for_the_output(model, x):
    return Fused.apply(model, lambda g, x: (torch.where(x > 0, g, g * (x + model.alpha)),), x)


# A slip in the formula


@wrong("1/35", "formula")
def group_variance_divided_by_n_minus_one(model, x):
    norm = model.gn
    groups = x.reshape(len(x), norm.num_groups, -1)
    variance, mean = torch.var_mean(groups, 2, keepdim=True)
    y = ((groups - mean) * (variance + norm.eps).rsqrt()).reshape(x.shape)
    return y * by_channel(norm.weight, x) + by_channel(norm.bias, x)


@wrong("1/33", "formula")
def batch_norm_epsilon_outside_the_root(model, x):
    norm = model.bn
    variance, mean = torch.var_mean(x, (0, 2, 3), correction=0, keepdim=True)
    return (x - mean) / (variance.sqrt() + norm.eps) * by_channel(norm.weight, x) + by_channel(norm.bias, x)


@wrong("2/37", "formula")
def group_norm_epsilon_from_another_library(model, x):
    norm = model.group_norm
    return F.group_norm(F.silu(model.matmul(x)) + model.bias, norm.num_groups, norm.weight, norm.bias, 1e-3)


@wrong("2/53", "formula")
def exact_gelu_swapped_for_the_tanh_form(model, x):
    return F.gelu(model.hardtanh(model.gemm(x) * model.scaling_factor), approximate="tanh")


@wrong("1/44", "formula", dtype=BF16)
def edge_windows_averaged_without_the_padding(model, x):
    pool = model.avg_pool
    return F.avg_pool1d(x, pool.kernel_size, pool.stride, pool.padding, count_include_pad=False)


@wrong("1/64", "formula")
def transposed_conv_taps_in_reverse(model, x):
    layer = model.conv1d_transpose
    return F.conv_transpose1d(x, layer.weight.flip(2), layer.bias, layer.stride, layer.padding)


@wrong("2/35", "formula")
def max_pool_hoisted_above_hardswish(model, x):
    return F.mish(F.hardswish(model.pool(model.conv(x)) - model.subtract_value))


@wrong("2/18", "formula")
def collapsed_linear_averages_its_bias(model, x):
    return x @ model.linear.weight.sum(0)[:, None] + model.linear.bias.mean()


@wrong("2/65", "formula", dtype=BF16)
def sigmoid_applied_before_the_average(model, x):
    return model.avg_pool(model.conv(x).sigmoid()).sum((1, 2, 3))
