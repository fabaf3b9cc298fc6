"""Inferring the types of parameters, variables and results."""
