"""Wrong candidates for KernelBench's problems."""
