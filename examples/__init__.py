"""The example class of `make demo`."""
