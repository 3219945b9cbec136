"""Values that every other layer shares: dtypes, tensors, cases and operation specs."""
