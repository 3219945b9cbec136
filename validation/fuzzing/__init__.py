"""Looking for failures beyond a run's cases, where the target's own code points."""
