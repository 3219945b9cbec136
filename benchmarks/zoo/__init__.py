"""The bug zoo: right kernels, each with switches that seed one fault, and a benchmark of who catches them."""
