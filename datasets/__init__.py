"""Which cases there are, and the data that each one holds."""

SUITE_VERSION = 2  # goes up when cases, their data or their bounds change
