"""Compares fxi's rules with real PyTorch on seeded, varied calls. `python -m tools.differential --help`."""
