"""Fitting a region finder."""
