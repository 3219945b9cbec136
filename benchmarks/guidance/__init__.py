"""How soon the fuzzer finds faults on rare paths: with guidance, without it, and by Hypothesis alone."""
