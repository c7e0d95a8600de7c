"""Code that runs on both sides of the wall and inside every handout.

`release` copies this package's source into the notebook under another name. It therefore uses
relative imports, and needs only otter, NumPy, pandas and matplotlib's pyparsing.
"""
