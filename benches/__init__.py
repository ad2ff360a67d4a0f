"""Every figure of speed and scale. Run it as `python -m benches`."""
