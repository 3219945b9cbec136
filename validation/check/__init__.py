"""One case on one target: its tensors in memory, its calls, and its verdict."""
