"""What is made from results alone: diffs, merged runs, reports and certificates."""
