"""Audit an assignment before students see it. See docs/verify.md."""
