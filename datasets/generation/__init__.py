"""Cases that are generated from an operation's space. docs/generation.md describes the method."""
