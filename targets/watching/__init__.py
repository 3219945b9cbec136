"""Seeing which of its paths a target takes, in a process whose outputs are never judged."""
