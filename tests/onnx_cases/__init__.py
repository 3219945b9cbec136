"""The node test cases that ship in the `onnx` package, as an oracle for the references.

`nodes` reads and judges them, `adapters` maps each operator to ours, and `exceptions` says what is left out and why.
"""
