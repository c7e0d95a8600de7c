"""The pages: parse, call, show."""
