"""The neural recipe."""
