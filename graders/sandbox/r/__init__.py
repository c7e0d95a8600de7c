"""R notebooks: a confined fork keeps the order of statements, and R runs them."""
