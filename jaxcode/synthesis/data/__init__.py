"""Synthetic tasks: cells, programs over them, and the arrays that a network trains on."""
