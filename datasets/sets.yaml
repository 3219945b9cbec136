# Named sets that every dataset file can use.

# Sizes
remainders: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
             17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33]
tiles: [63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1023, 1024, 1025]
tails: [remainders, tiles]
edges: [1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 65, 128, 257, 1025]  # one of each class in `tails`
corners: [1, 7, 16, 35, 67]
primes: [37, 53, 97, 131, 251, 521, 1031, 2053]
octaves: [195, 389, 781, 1543, 3079, 6151]  # odd, and far from any power of two
long: [2048, 4095, 4096, 4097]
past_16_bits: [66001]
few: [2, 3, 5]
small: [1, 2, 3, 4, 5, 7, 8, 9]
medium: [5, 8, 13, 16, 17, 24, 33]

# Shapes
high_ranks: [[2, 3, 5], [2, 3, 4, 5], [1, 3, 1, 7], [3, 2, 2, 3, 5], [2, 1, 3, 2, 2, 9], [2, 2, 1, 2, 3, 1, 2, 3]]
empties: [[0], [0, 5], [5, 0], [2, 0, 3]]
highest_rank: [[2, 2, 1, 2, 3, 1, 2, 3]]
activations: [[1, 64, 112, 112], [1, 56, 56, 256], [8, 128, 768], [1, 197, 3072], [1, 1000]]

# Memory
strided: [padded, subtensor, transposed, stepped, reversed, flipped, broadcast, unaligned, mixed]
orders: [transposed, column_major, channels_last]
arrangements: [contiguous, strided]
twice: [contiguous, {any: strided}]  # contiguous too, so that a target without strides loses no shape

# Fills
non_finite: [special, nan, inf, minus_inf]
layouts: [NCHW, NHWC]
either: [false, true]
masks: [blocks, blocks_lowest, blocks_1e9, blocks_1e4]

# Sizes in well-known networks
token_counts: [1, 77, 128, 197, 512, 1500]
context_lengths: [4096, 8192, 32768, 131072]
model_widths: [64, 96, 384, 768, 1000, 1024, 1280, 2048, 3072, 4096, 5120, 11008, 14336]
vocabularies: [30522, 32000, 50257, 128256, 151936]
head_sizes: [32, 40, 64, 80, 96, 128, 256]
head_counts: [1, 8, 12, 32]
image_sides: [7, 13, 14, 28, 56, 112, 224]
channel_counts: [1, 3, 16, 24, 32, 64, 96, 128, 256, 512]
filter_sides: [1, 3, 3, 5, 7]
batch_sizes: [1, 1, 2, 8, 32]
class_counts: [1, 20, 80, 90]
photo_sides: [224, 300, 480, 640, 1080]

# Forms over the sizes n, m, p and q, for spaces. The commonest is first.
any_rank: [[m, n], [n], [p, m, n], [q, p, m, n], [], [q, 2, p, m, n], [2, q, 2, p, m, n], [2, 1, q, 1, p, 2, m, n]]
any_broadcast: [any_rank, [1], [m, 1], [1, n], [1, 1], [p, m, 1], [p, 1, n], [1, m, n], [p, 1, 1], [1, m, 1], [1, 1, n], [1, 1, 1],
                [1, p, 1, 1], [q, p, 1, 1], [q, 1, 1, n], [q, 1, m, 1], [1, p, m, n], [q, 1, m, n], [q, p, 1, n], [q, 1, p, 1, n],
                [2, 1, 2, 1, m, 1]]
# To be zipped: the axis is the one of length n.
along_shapes: [[m, n], [n], [n, m], [m, n], [p, m, n], [p, n, m], [n, p, m], [q, p, m, n], [q, n, p, m], [q, p, n, m], [n, q, p, m],
               [q, p, n, 2, m], [2, n, q, 2, p, m], [2, 1, q, 1, n, 2, p, m]]
along_axes: [-1, 0, 0, 1, 2, 1, -3, -1, 1, -2, 0, 2, 1, 4]
# Likewise, with a second reduced size k.
over_shapes: [[m, n], [n], [n, m], [k, n], [p, n, m], [m, k, n], [k, m, n], [n, m, k], [k, n, m], [p, k, n], [p, m, k, n], [p, k, n, m],
              [p, m, k, n], [p, n, k, m], [k, p, m, n], [k, p, 2, m, n], [2, k, p, n, 2, m], [2, 1, p, 1, k, 2, m, n]]
over_axes: [[-1], [0], [0], [0, 1], [1], [-2, -1], [0, 2], [-1, 0], [0, 1], [0, 1, 2], [2, 3], [1, 2],
            [0, 2, 3], [-3], [3, 0, 1], [0, 2, 4], [1, 3], [0, 4, 7]]
