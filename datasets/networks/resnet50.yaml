# The distinct layers of resnet50.onnx, for pixel_values [1, 3, 224, 224].
adaptive_avg_pool2d:
  nightly:
    - {x: [1, 2048, 7, 7], output_size: [1, 1], dtype: float32}
add:
  nightly:
    - {a: [1, 256, 56, 56], b: [1, 256, 56, 56], dtype: float32}
    - {a: [1, 512, 28, 28], b: [1, 512, 28, 28], dtype: float32}
    - {a: [1, 1024, 14, 14], b: [1, 1024, 14, 14], dtype: float32}
    - {a: [1, 2048, 7, 7], b: [1, 2048, 7, 7], dtype: float32}
avg_pool2d:
  nightly:
    - {x: [1, 2048, 7, 7], kernel: [7, 7], dtype: float32}
conv2d:
  nightly:
    - {x: [1, 3, 224, 224], w: [64, 3, 7, 7], bias: [64], stride: [2, 2], padding: [3, 3, 3, 3], dtype: float32}
    - {x: [1, 64, 56, 56], w: [64, 64, 1, 1], bias: [64], dtype: float32}
    - {x: [1, 64, 56, 56], w: [64, 64, 3, 3], bias: [64], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 64, 56, 56], w: [256, 64, 1, 1], bias: [256], dtype: float32}
    - {x: [1, 256, 56, 56], w: [64, 256, 1, 1], bias: [64], dtype: float32}
    - {x: [1, 256, 56, 56], w: [128, 256, 1, 1], bias: [128], dtype: float32}
    - {x: [1, 128, 56, 56], w: [128, 128, 3, 3], bias: [128], stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 128, 28, 28], w: [512, 128, 1, 1], bias: [512], dtype: float32}
    - {x: [1, 256, 56, 56], w: [512, 256, 1, 1], bias: [512], stride: [2, 2], dtype: float32}
    - {x: [1, 512, 28, 28], w: [128, 512, 1, 1], bias: [128], dtype: float32}
    - {x: [1, 128, 28, 28], w: [128, 128, 3, 3], bias: [128], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 512, 28, 28], w: [256, 512, 1, 1], bias: [256], dtype: float32}
    - {x: [1, 256, 28, 28], w: [256, 256, 3, 3], bias: [256], stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 256, 14, 14], w: [1024, 256, 1, 1], bias: [1024], dtype: float32}
    - {x: [1, 512, 28, 28], w: [1024, 512, 1, 1], bias: [1024], stride: [2, 2], dtype: float32}
    - {x: [1, 1024, 14, 14], w: [256, 1024, 1, 1], bias: [256], dtype: float32}
    - {x: [1, 256, 14, 14], w: [256, 256, 3, 3], bias: [256], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 1024, 14, 14], w: [512, 1024, 1, 1], bias: [512], dtype: float32}
    - {x: [1, 512, 14, 14], w: [512, 512, 3, 3], bias: [512], stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
    - {x: [1, 512, 7, 7], w: [2048, 512, 1, 1], bias: [2048], dtype: float32}
    - {x: [1, 1024, 14, 14], w: [2048, 1024, 1, 1], bias: [2048], stride: [2, 2], dtype: float32}
    - {x: [1, 2048, 7, 7], w: [512, 2048, 1, 1], bias: [512], dtype: float32}
    - {x: [1, 512, 7, 7], w: [512, 512, 3, 3], bias: [512], padding: [1, 1, 1, 1], dtype: float32}
copy:
  nightly:
    - {x: [2048], dtype: float32}
    - {x: [512], dtype: float32}
    - {x: [1024], dtype: float32}
    - {x: [256], dtype: float32}
    - {x: [128], dtype: float32}
    - {x: [64], dtype: float32}
flatten:
  nightly:
    - {x: [1, 2048, 1, 1], dtype: float32}
fully_connected:
  nightly:
    - {x: [1, 2048], w: [1000, 2048], bias: [1000], dtype: float32}
gemm:
  nightly:
    - {a: [1, 2048], b: [1000, 2048], c: [1000], transpose_b: true, dtype: float32}
max_pool2d:
  nightly:
    - {x: [1, 64, 112, 112], kernel: [3, 3], stride: [2, 2], padding: [1, 1, 1, 1], dtype: float32}
relu:
  nightly:
    - {x: [1, 64, 112, 112], dtype: float32}
    - {x: [1, 64, 56, 56], dtype: float32}
    - {x: [1, 256, 56, 56], dtype: float32}
    - {x: [1, 128, 56, 56], dtype: float32}
    - {x: [1, 128, 28, 28], dtype: float32}
    - {x: [1, 512, 28, 28], dtype: float32}
    - {x: [1, 256, 28, 28], dtype: float32}
    - {x: [1, 256, 14, 14], dtype: float32}
    - {x: [1, 1024, 14, 14], dtype: float32}
    - {x: [1, 512, 14, 14], dtype: float32}
    - {x: [1, 512, 7, 7], dtype: float32}
    - {x: [1, 2048, 7, 7], dtype: float32}
