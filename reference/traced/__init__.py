"""PyTorch code as a reference: its value in float64, and an estimate of a right kernel's error. It needs PyTorch."""
