"""Networks in ONNX and TFLite files, as calls of our operations."""
