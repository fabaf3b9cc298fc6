"""Source code as trees, scopes, functions and subwords."""
