"""One submission to one result, and a batch of them."""
