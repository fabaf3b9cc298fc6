"""Naming a function from its body."""
