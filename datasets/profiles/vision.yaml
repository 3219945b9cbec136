name: vision
version: 1
description: Image processing on 8-bit pixels, with padded rows and regions of interest.
arrangements: [contiguous, unaligned, padded, subtensor]
special_values: false
waivers: true
may_declare: {float32_constants: true}
requires:
  - ops: [absolute_difference, add, sub, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, box_filter, gaussian_filter,
          median_filter, dilate, erode, filter2d, sobel, scharr, threshold, table_lookup, histogram, equalize_histogram,
          integral_image, color_convert, channel_combine, channel_extract, resize, remap, warp_affine, warp_perspective]
    dtypes: [uint8, float32]
