"""Tables as people keep them, and filling one column of them."""
