"""The functions of a source tree: reading them once, finding clones, and searching."""
