"""What is done about a failure: shrinking, bundles and waivers; and fuzzing, to find more."""
