"""Print the main columns of a grades.csv."""

import sys

import pandas as pd

grades = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
print(grades[["student", "total", "unmarked", "status"]].to_string(index=False))
