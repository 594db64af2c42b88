"""Downloading, running and caching pretrained models."""
