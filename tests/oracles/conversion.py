ORACLES = {
    "quantize": lambda x: x,
    "dequantize": lambda x: x,
}
