"""The neural recipe."""

# First, so that a missing PyTorch names the `neural` extra, which holds that of `semantic`.
from notelens.encoders import library  # noqa: F401
