"""The semantic recipe."""
