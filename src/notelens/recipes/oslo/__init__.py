"""The Oslo system."""
