# Each reason starts with a heading in docs/findings/opencv.md.
waivers:
  - reason: Scharr and Sobel read past the image
    versions: '5.1'
    op: [scharr, sobel]
    check: out_of_bounds
    message: past the end of 'x'
  - reason: max and min drop a NaN in their second operand
    versions: '5.1'
    op: [maximum, minimum]
    dtype: float32
    check: values
    fill: [special, nan]
    message: expected nan
  - reason: Enlarging by area spreads NaN
    versions: '5.1'
    op: resize
    dtype: float32
    check: values
    fill: [special, nan, inf, minus_inf]
    attributes: {mode: area}
    message: got nan
  - reason: Bilinear resizing of bytes truncates before it rounds
    versions: '5.1'
    op: resize
    dtype: uint8
    check: values
    attributes: {mode: bilinear}
    max_error: 0.1
  - reason: Warping int16 rounds coordinates to 1/32 of a pixel
    versions: '5.1'
    op: [warp_affine, warp_perspective]
    dtype: int16
    check: values
    max_error: 0.2
  - reason: blur keeps a running sum
    versions: '5.1'
    op: box_filter
    dtype: float32
    check: values
    fill: [special, wide, nan, inf, minus_inf]
  - reason: magnitude gives NaN for infinity
    versions: '5.1'
    op: magnitude
    check: values
    fill: [special, wide, inf, minus_inf]
    message: got nan
  - reason: calcHist puts a value on a bin's edge in the bin below
    versions: '5.1'
    op: histogram
    check: values
    filter: (stop - start) * 256 % bins != 0
