"""Files that each hold one document."""
