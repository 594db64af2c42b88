"""The parts that recipes share: examples, cross-fitting, search and thresholds."""
