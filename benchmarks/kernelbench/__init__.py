"""`kernelproof.check` on KernelBench, beside its own check."""
