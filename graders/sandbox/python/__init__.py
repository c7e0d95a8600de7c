"""The runner of Python notebooks. It lives beside student code, so no limit depends on it."""
