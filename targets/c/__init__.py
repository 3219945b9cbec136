"""Libraries that implement kernelproof.h, and calling any C function."""
