"""Exact rewrites, inferred from examples. Nothing here needs a network."""
