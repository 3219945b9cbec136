# The distinct layers of mobilenet_v2.onnx, for pixel_values [1, 3, 224, 224].
adaptive_avg_pool2d:
  nightly:
    - {x: [1, 1280, 7, 7], output_size: [1, 1], dtype: float32}
add:
  nightly:
    - {a: [1, 24, 56, 56], b: [1, 24, 56, 56], dtype: float32}
    - {a: [1, 32, 28, 28], b: [1, 32, 28, 28], dtype: float32}
    - {a: [1, 64, 14, 14], b: [1, 64, 14, 14], dtype: float32}
    - {a: [1, 96, 14, 14], b: [1, 96, 14, 14], dtype: float32}
    - {a: [1, 160, 7, 7], b: [1, 160, 7, 7], dtype: float32}
avg_pool2d:
  nightly:
    - {x: [1, 1280, 7, 7], kernel: [7, 7], dtype: float32}
clip:
  nightly:
    - {x: [1, 32, 112, 112], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 96, 112, 112], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 96, 56, 56], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 144, 56, 56], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 144, 28, 28], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 192, 28, 28], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 192, 14, 14], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 384, 14, 14], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 576, 14, 14], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 576, 7, 7], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 960, 7, 7], low: 0.0, high: 6.0, dtype: float32}
    - {x: [1, 1280, 7, 7], low: 0.0, high: 6.0, dtype: float32}
conv2d:
  nightly:
    - {x: [1, 3, 224, 224], w: [32, 3, 3, 3], bias: [32], stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 32, 112, 112], w: [32, 1, 3, 3], bias: [32], groups: 32, padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 32, 112, 112], w: [16, 32, 1, 1], bias: [16], dtype: float32}
    - {x: [1, 16, 112, 112], w: [96, 16, 1, 1], bias: [96], dtype: float32}
    - {x: [1, 96, 112, 112], w: [96, 1, 3, 3], bias: [96], groups: 96, stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 96, 56, 56], w: [24, 96, 1, 1], bias: [24], dtype: float32}
    - {x: [1, 24, 56, 56], w: [144, 24, 1, 1], bias: [144], dtype: float32}
    - {x: [1, 144, 56, 56], w: [144, 1, 3, 3], bias: [144], groups: 144, padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 144, 56, 56], w: [24, 144, 1, 1], bias: [24], dtype: float32}
    - {x: [1, 144, 56, 56], w: [144, 1, 3, 3], bias: [144], groups: 144, stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 144, 28, 28], w: [32, 144, 1, 1], bias: [32], dtype: float32}
    - {x: [1, 32, 28, 28], w: [192, 32, 1, 1], bias: [192], dtype: float32}
    - {x: [1, 192, 28, 28], w: [192, 1, 3, 3], bias: [192], groups: 192, padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 192, 28, 28], w: [32, 192, 1, 1], bias: [32], dtype: float32}
    - {x: [1, 192, 28, 28], w: [192, 1, 3, 3], bias: [192], groups: 192, stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 192, 14, 14], w: [64, 192, 1, 1], bias: [64], dtype: float32}
    - {x: [1, 64, 14, 14], w: [384, 64, 1, 1], bias: [384], dtype: float32}
    - {x: [1, 384, 14, 14], w: [384, 1, 3, 3], bias: [384], groups: 384, padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 384, 14, 14], w: [64, 384, 1, 1], bias: [64], dtype: float32}
    - {x: [1, 384, 14, 14], w: [96, 384, 1, 1], bias: [96], dtype: float32}
    - {x: [1, 96, 14, 14], w: [576, 96, 1, 1], bias: [576], dtype: float32}
    - {x: [1, 576, 14, 14], w: [576, 1, 3, 3], bias: [576], groups: 576, padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 576, 14, 14], w: [96, 576, 1, 1], bias: [96], dtype: float32}
    - {x: [1, 576, 14, 14], w: [576, 1, 3, 3], bias: [576], groups: 576, stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 576, 7, 7], w: [160, 576, 1, 1], bias: [160], dtype: float32}
    - {x: [1, 160, 7, 7], w: [960, 160, 1, 1], bias: [960], dtype: float32}
    - {x: [1, 960, 7, 7], w: [960, 1, 3, 3], bias: [960], groups: 960, padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 960, 7, 7], w: [160, 960, 1, 1], bias: [160], dtype: float32}
    - {x: [1, 960, 7, 7], w: [320, 960, 1, 1], bias: [320], dtype: float32}
    - {x: [1, 320, 7, 7], w: [1280, 320, 1, 1], bias: [1280], dtype: float32}
copy:
  nightly:
    - {x: [960], dtype: float32}
    - {x: [160], dtype: float32}
    - {x: [576], dtype: float32}
    - {x: [96], dtype: float32}
    - {x: [384], dtype: float32}
    - {x: [64], dtype: float32}
    - {x: [192], dtype: float32}
    - {x: [32], dtype: float32}
    - {x: [144], dtype: float32}
    - {x: [24], dtype: float32}
flatten:
  nightly:
    - {x: [1, 1280, 1, 1], dtype: float32}
fully_connected:
  nightly:
    - {x: [1, 1280], w: [1000, 1280], bias: [1000], dtype: float32}
gemm:
  nightly:
    - {a: [1, 1280], b: [1000, 1280], c: [1000], transpose_b: true, dtype: float32}
