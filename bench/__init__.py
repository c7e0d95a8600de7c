"""The benchmark. See docs/figures.md."""
