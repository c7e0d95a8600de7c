"""A course folder: its YAML, its solution modules and its saved releases."""
