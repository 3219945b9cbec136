"""Generated mutants of the bundled C library, and how many of them precommit catches."""
