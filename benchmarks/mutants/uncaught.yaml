# The mutants that precommit does not catch, and why. The kinds and reasons are model-labelled, from reading the code.
# The benchmark fails if a run shows a mutant to be worse than its kind; explanations.py lists the kinds.
# A key is the file, the function and the change amid its text.

- kind: wrong
  reason: >-
    A tensor counts as dense if its rows lie as many bytes apart as they have elements. Such rows overlap, as in a
    sliding-window view, and no arrangement makes them.
  mutants:
    - 'tensor.c/is_dense >= 0; stride `*= => =` tensor->shape[axis--])'

- kind: wrong
  reason: >-
    The tie between two pixels moves by 0.005, which takes a side of 100 pixels. Depth 1 has none in that mode;
    precommit of `resize` alone catches both.
  mutants:
    - 'resize.inc/side_at ? ceil(at - `0.5 => 0.505`)'
    - 'resize.inc/side_at ? floor(at + `0.5 => 0.505`)'

- kind: wrong
  reason: >-
    Copies only the low two bytes of the last size, so it needs a size of 65,536. Precommit of `matmul` alone
    catches it.
  mutants:
    - 'products.inc/batched - 2, 2 `* => +` sizeof *shape);'

- kind: wrong
  reason: >-
    Needs a scale for each channel on a tensor of `top_k` or of an operation that moves data. A dataset may state
    that, and then catches it. Generated cases have such scales only on weights and in conversions.
  mutants:
    - 'movement.c/same_quantization if (!`a => b`->scales || !b->scales)'
    - 'movement.c/same_quantization if (!a->scales `|| => &&` !b->scales) return'
    - 'movement.c/same_quantization if (!a->scales || !`b => a`->scales) return a->scales'
    - 'movement.c/same_quantization if (!a->scales || `! => `b->scales) return a->scales'
    - 'movement.c/same_quantization if (`! => `a->scales || !b->scales)'
    - 'movement.c/same_quantization return a->scales == `b => a`->scales;'
    - 'movement.c/same_quantization || !b->scales) return `a => b`->scales == b->scales;'
    - 'conversion.c/run_on_real_values if (call->outputs[`i => 0`].channel_axis >= 0)'

- kind: memory
  reason: >-
    Reads beside the arrays of sizes and strides, which have no guards. What lies there can only make a dense tensor
    look strided, and so be copied.
  mutants:
    - 'tensor.c/is_dense 0; stride *= tensor->shape[axis`-- => ++`])'
    - 'tensor.c/is_dense 1; axis >= `0 => -1`; stride *='

- kind: memory
  reason: >-
    Copies one size too many: from past the end of the operand's shape, to a place in `shape` that nothing reads, or
    past its end at rank 8.
  mutants:
    - 'products.inc/batched matrices->rank - 2, `2 => 3` * sizeof'

- kind: memory
  reason: >-
    Writes one element beside an array on the stack (in `axis_last`, past the end only at rank 8). In this build
    nothing that matters lies there.
  mutants:
    - 'reductions.inc/max_of = 0; lane `< => <=` LANES; lane++)'
    - 'tensor.c/axis_last (int64_t i = `0 => -1`; i <'
    - 'tensor.c/axis_last = 0; i `< => <=` tensor->rank; i++)'

- kind: memory
  reason: >-
    Reads and writes one element before two scratch arrays, in the padding of their headers, and reads beside the scales.
  mutants:
    - 'conversion.c/quantize (int64_t i = `0 => -1`, count ='

- kind: memory
  reason: >-
    Reads or writes one element before a scratch array, in the padding of its header.
  mutants:
    - 'conversion.c/dequantize (int64_t i = `0 => -1`, count ='
    - 'movement.c/pad_bits (int64_t i = `0 => -1`; i < (2)'
    - 'pools.inc/spans_along (int64_t i = `0 => -1`; i <'
    - 'resize.inc/sides_along (int64_t i = `0 => -1`; i <'
    - 'tensor.c/blank (int64_t axis = `0 => -1`; axis <'

- kind: right
  reason: >-
    Another order of summation: other lanes, one lane, or another depth of tile.
  mutants:
    - 'native.h/top { LANES = `8 => 7` };'
    - 'native.h/top { LANES = `8 => 9` };'
    - 'reductions.inc/sum_of EACH(i, length, lanes[`i - start => 0`] += row[i]);'
    - 'products.inc/top 4, TILE_DEPTH = `256 => 255` };'
    - 'products.inc/top 4, TILE_DEPTH = `256 => 257` };'

- kind: right
  reason: >-
    Gives the other of -0 and +0, which are equal. Only operations that copy must keep the sign of zero.
  mutants:
    - 'floating.inc/larger { return a `> => >=` b ||'
    - 'elements.inc/top UNARY(relu, x `< => <=` 0 ?'
    - 'elements.inc/top BINARY(maximum, a `> => >=` b ||'
    - 'activation.inc/activate FUSED(relu, x `< => <=` 0 ?'
    - 'activation.inc/leaky_relu { return x `< => <=` 0 ?'
    - 'elements.inc/clip return x `> => >=` high ?'
    - 'elements.inc/clip x = x `< => <=` low ?'
    - 'elements.inc/top BINARY(minimum, a `< => <=` b ||'
    - 'elements.inc/top UNARY(abs, x `<= => <` 0 ?'

- kind: right
  reason: >-
    Equal values change places in `top_k`, where ties may go either way.
  mutants:
    - 'integer.c/above U64 ? (uint64_t)a `> => >=` (uint64_t)b :'

- kind: equivalent
  reason: >-
    `slot` starts at `k` at most and only falls.
  mutants:
    - 'reductions.inc/rank_row if (slot `< => !=` k) places[slot]'
    - 'reductions.inc/rank_row if (slot `< => !=` k) places[slot] (2)'

- kind: equivalent
  reason: >-
    The counter starts at or below its limit and rises by one, so it meets the limit exactly.
  mutants:
    - 'movement.c/concat_bits = call->inputs; part `< => !=` call->inputs +'
    - 'movement.c/pad_bits - cut; i `< => !=` length; i++,'
    - 'movement.c/pad_bits = 0; i `< => !=` padding->count; i++)'
    - 'movement.c/pick * size; at `< => !=` end; at'
    - 'conversion.c/run_on_real_values = 0; i `< => !=` call->output_count; i++)'
    - 'resize.inc/resize = rows; down `< => !=` rows +'
    - 'transformer.inc/rotary_embedding = 0; index `< => !=` extent(x, 0,'
    - 'reductions.inc/argmax = 0; i `< => !=` count; i++)'
    - 'reductions.inc/max_of = 0; lane `< => !=` LANES; lane++)'
    - 'reductions.inc/max_of = 0; lane `< => !=` LANES; lane++) (2)'
    - 'pools.inc/pool = 0; column `< => !=` y.shape[2]; column++,'
    - 'pools.inc/pool = 0; image `< => !=` y.shape[0]; image++,'
    - 'pools.inc/pool = 0; row `< => !=` y.shape[1]; row++)'
    - 'pools.inc/pool = across.first; w `< => !=` across.end; w++)'
    - 'pools.inc/pool = down.first; h `< => !=` down.end; h++)'
    - 'reductions.inc/rank_row = 0; i `< => !=` length; i++)'
    - 'reductions.inc/reduce = 0; axis `< => !=` x->rank; axis++)'
    - 'reductions.inc/reduce = 0; i `< => !=` axes->count; i++)'
    - 'reductions.inc/reduce = 0; i `< => !=` count; i++,'
    - 'reductions.inc/sum_of = 0; lane `< => !=` LANES; lane++)'
    - 'elements.inc/top = start; i `< => !=` (n); i++)'
    - 'elements.inc/top = start; i `< => !=` start +'
    - 'reductions.inc/top_k * k; i `< => !=` (row +'
    - 'reductions.inc/top_k = 0; row `< => !=` rows; row++,'
    - 'products.inc/add_tile = 0; i `< => !=` rows; i++)'
    - 'products.inc/add_tile = 0; i `< => !=` rows; i++) (2)'
    - 'products.inc/add_tile = 0; j `< => !=` columns; j++)'
    - 'products.inc/add_tile = 0; j `< => !=` columns; j++) (2)'
    - 'products.inc/add_tile = 0; p `< => !=` depth; p++)'
    - 'products.inc/convolve * filters; filter `< => !=` (group +'
    - 'products.inc/convolve = 0; group `< => !=` groups; group++,'
    - 'products.inc/convolve = 0; image `< => !=` y.shape[0]; image++)'
    - 'products.inc/matmul = 0; i `< => !=` extent(y, 0,'
    - 'products.inc/unfold = 0; channel `< => !=` filter[1]; channel++,'
    - 'products.inc/unfold = 0; column `< => !=` out[3]; column++)'
    - 'products.inc/unfold = 0; i `< => !=` filter[2]; i++)'
    - 'products.inc/unfold = 0; j `< => !=` filter[3]; j++)'
    - 'products.inc/unfold = 0; row `< => !=` out[2]; row++)'
    - 'tensor.c/axis_last = 0; i `< => !=` tensor->rank; i++)'
    - 'tensor.c/broadcast = 0; axis `< => !=` tensor->rank; axis++)'
    - 'tensor.c/commit = 0; i `< => !=` row.length; i++,'
    - 'tensor.c/commit = 0; index `< => !=` rows; index++)'
    - 'tensor.c/copy = 0; i `< => !=` target.length; i++)'
    - 'tensor.c/copy = rows_in(to); index `< => !=` rows; index++)'
    - 'tensor.c/input_as = 0; i `< => !=` row.length; i++,'
    - 'tensor.c/input_as = 0; index `< => !=` rows; index++)'
    - 'tensor.c/permuted = 0; axis `< => !=` view.rank; axis++)'
    - 'conversion.c/cast_bits = count_of(y); i `< => !=` count; i++)'
    - 'conversion.c/dequantize = count_of(x); i `< => !=` count; i++)'
    - 'conversion.c/quantize = count_of(y); i `< => !=` count; i++)'
    - 'conversion.c/run_on_real_values = 0; i `< => !=` call->input_count; i++)'
    - 'conversion.c/run_on_real_values = 0; i `< => !=` call->output_count; i++) (2)'
    - 'movement.c/gather_bits = 0; i `< => !=` count; i++)'
    - 'movement.c/gather_bits = 0; slab `< => !=` slabs; slab++)'
    - 'movement.c/pad_bits = 0; axis `< => !=` x->rank; axis++)'
    - 'movement.c/pad_bits = 0; i `< => !=` count; i++)'
    - 'movement.c/pick = 0; i `< => !=` run; i++)'
    - 'movement.c/select_bits = count_of(y); i `< => !=` count; i++)'
    - 'movement.c/slice_bits = 0; i `< => !=` kp_find(call, "starts")->count;'
    - 'normalization.inc/batch_norm = 0; c `< => !=` channels; c++,'
    - 'pools.inc/spans_along = 0; i `< => !=` count; i++)'
    - 'products.inc/fully_connected bias && row `< => !=` out +'
    - 'resize.inc/resize = 0; image `< => !=` y.shape[0]; image++,'
    - 'resize.inc/resize = columns; across `< => !=` columns +'
    - 'resize.inc/sides_along = 0; i `< => !=` size; i++)'
    - 'tensor.c/blank = 0; axis `< => !=` rank; axis++)'
    - 'transformer.inc/attention = 0; head `< => !=` extent(q, 0,'
    - 'transformer.inc/attention = 0; i `< => !=` queries; i++)'
    - 'transformer.inc/attention = 0; j `< => !=` keys; j++,'
    - 'transformer.inc/rotary_embedding = 0; i `< => !=` pairs; i++)'

- kind: equivalent
  reason: >-
    On the boundary both branches give the same value.
  mutants:
    - 'native.h/least { return a `< => <=` b ?'
    - 'pools.inc/span_at return (Span){start < `0 => 1` ? 0'
    - 'pools.inc/span_at return (Span){start `< => <=` 0 ?'
    - 'tensor.c/narrow value && ilogb(value) `> => >=` lowest ?'
    - 'conversion.c/cast_bits *)out)[i] = fabs(real) `> => >=` limit ?'
    - 'native.h/clamped { return x `< => <=` low ?'
    - 'tensor.c/saturated return value `< => <=` types[type].lowest ?'
    - 'tensor.c/saturated types[type].lowest : value `> => >=` types[type].highest ?'

- kind: equivalent
  reason: >-
    The extra tile has no rows, no columns or no depth. It adds nothing, or +0 to sums that are never -0.
  mutants:
    - 'products.inc/multiply = 0; i `< => <=` m; i'
    - 'products.inc/multiply = 0; j `< => <=` n; j'
    - 'products.inc/multiply = 0; p `< => <=` k; p'

- kind: equivalent
  reason: >-
    Whole tiles take the general path, which does the same arithmetic.
  mutants:
    - 'products.inc/multiply == TILE_ROWS && `columns => rows` == LANES)'
    - 'products.inc/multiply if (`rows => columns` == TILE_ROWS'

- kind: equivalent
  reason: >-
    Rows are summed independently, so the height of a tile changes no sum.
  mutants:
    - 'products.inc/top { TILE_ROWS = `4 => 3`, TILE_DEPTH ='
    - 'products.inc/top { TILE_ROWS = `4 => 5`, TILE_DEPTH ='

- kind: equivalent
  reason: >-
    The last whole vector goes through the tail loop, in the same lanes.
  mutants:
    - 'elements.inc/top start + LANES `<= => <` (n); start'

- kind: equivalent
  reason: >-
    Pooling treats images and channels alike, so their axes may change places.
  mutants:
    - 'pools.inc/as_nhwc *image : axis_last(image, `1 => 0`);'

- kind: equivalent
  reason: >-
    More tensors take the path through a copy, which keeps every value. Only the payload of a NaN could tell.
  mutants:
    - 'tensor.c/is_dense (tensor->shape[axis] > 1 `&& => ||` tensor->strides[axis] !='
    - 'tensor.c/is_dense if (tensor->shape[axis] > `1 => 0` && tensor->strides[axis]'
    - 'tensor.c/is_dense if (tensor->shape[axis] `> => >=` 1 &&'

- kind: equivalent
  reason: >-
    Allocates more than it uses.
  mutants:
    - 'tensor.c/permuted int64_t *shape = scratch(`2 => 3` * view.rank,'
    - 'movement.c/pad_bits int64_t sides[KP_MAX_RANK][`2 => 3`] = {{0}},'

- kind: equivalent
  reason: >-
    A loop up to -1 runs as often as one up to 0.
  mutants:
    - 'tensor.c/rows_in - 1) : `0 => -1`; }'
    - 'movement.c/scalar one = blank(like, `0 => -1`, NULL);'

- kind: equivalent
  reason: >-
    The longest name of a dtype is far shorter than the buffer or the limit.
  mutants:
    - 'tensor.c/type_of char word[`64 => 63`] = "'
    - 'tensor.c/type_of char word[`64 => 65`] = "'
    - 'tensor.c/type_of sizeof word - `3 => 2`), " ");'
    - 'tensor.c/type_of sizeof word - `3 => 4`), " ");'
    - 'tensor.c/type_of tensor->dtype, sizeof word `- => +` 3), "'

- kind: equivalent
  reason: >-
    Zero over any divisor is 0. A divisor of 0 now traps, which a right kernel may do, so no case has one.
  mutants:
    - 'integer.c/quotient b) { return `b => a` ? a'

- kind: equivalent
  reason: >-
    Every negative place stands for the constant.
  mutants:
    - 'movement.c/folded "mode", "constant")) return -`1 => 2`;'
    - 'movement.c/gather_bits + index : -`1 => 2`;'
    - 'movement.c/pad_bits < 0 ? -`1 => 2` : places[i]'

- kind: equivalent
  reason: >-
    A tensor that is moved keeps its dtype, and quantizing it again with the same scale gives the same integers.
  mutants:
    - 'movement.c/same_quantization && type_of(a) == type_of(`b => a`);'
    - 'movement.c/same_quantization *b->zero_points && type_of(a) `== => !=` type_of(b);'
    - 'movement.c/same_quantization == *b->zero_points && type_of(`a => b`) == type_of(b);'

- kind: equivalent
  reason: >-
    Only a first output is ever quantized, so `i` is 0.
  mutants:
    - 'conversion.c/run_on_real_values >= 0) quantize(call->outputs `+ => -` i, outputs[i].data);'
    - 'conversion.c/run_on_real_values quantize(call->outputs + i, outputs[`i => 0`].data);'

- kind: equivalent
  reason: >-
    The limit is rounded to eight bits afterwards, which gives the same number.
  mutants:
    - 'conversion.c/cast_bits == E4M3 ? `448 => 447` : saturate'
    - 'conversion.c/cast_bits == E4M3 ? `448 => 449` : saturate'
    - 'conversion.c/cast_bits == E5M2 ? `57344 => 57343` : INFINITY;'
    - 'conversion.c/cast_bits == E5M2 ? `57344 => 57345` : INFINITY;'

- kind: equivalent
  reason: >-
    Only a divisor of 0 gets here. A right kernel may trap on one, so no case has it.
  mutants:
    - 'integer.c/quotient / b : `0 => -1`; }'
    - 'integer.c/quotient / b : `0 => 1`; }'

- kind: equivalent
  reason: >-
    The variance has as many elements as the mean.
  mutants:
    - 'normalization.inc/batch_norm = count_of(x + `1 => 2`), length ='
