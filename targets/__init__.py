"""The kernels under test, and the process that they run in. Nothing here may import the reference."""
