"""The values in a case's tensors."""
