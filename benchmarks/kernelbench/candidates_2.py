"""A second round of wrong candidates."""
