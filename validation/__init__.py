"""Running cases on a target and judging what comes back, under pytest or the command."""
