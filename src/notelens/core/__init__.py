"""The data model, errors, progress, threads and atomic files."""
