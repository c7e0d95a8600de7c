"""Answer in, verdict out. Nothing here runs student code."""
