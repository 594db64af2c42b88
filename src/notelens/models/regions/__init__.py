"""Finding the words behind a label."""
