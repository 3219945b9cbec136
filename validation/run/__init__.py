"""Many cases: the settings, the loop, the results and the exit code."""
