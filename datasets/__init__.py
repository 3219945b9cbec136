"""Which cases there are, and the data that each one holds."""
