"""A study's store, imports and background work, with no HTTP in it."""
