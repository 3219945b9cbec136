route_experts, mixture_of_experts:
  space:
    sizes: {tokens: token_counts}
    minor_sizes: {chosen: [1, 2, 4, 6, 8]}
    k: ["min(2, experts)", "min(chosen, experts)", "min(8, experts)", 1]

route_experts:
  space:
    sizes: {experts: [8, 60, 64, 128, 160, 256, 384]}
    logits: [[tokens, experts]]
    chain: [{}, {bias: [experts]}]
    fill: [random, spike, negative, exact, ties, close, constant, offset, tiny, masked, nan]
    work: (3 + k // 4) * prod(logits) + 100 * k * tokens

mixture_of_experts:
  space:
    sizes: {hidden: model_widths, inner: [512, 768, 1408, 2048, 14336]}
    minor_sizes: {experts: [8, 64, 128]}
    fill: [positive, random, sparse, nan, inf]
    # Sums of one sign grow as the square of the width.
    filter: fill != 'positive' or dtype != 'float16' or hidden * hidden * inner < 10000000
    work: 12000 * min(experts, k * tokens) + k * tokens * (12 * (hidden + inner) + hidden * inner // 8 + 300) + tokens * experts * 4
