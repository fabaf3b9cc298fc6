"""Edits put to work: repeating one that is shown, and finding those that a history repeats."""
