"""Where edits come from, and how they are stored."""
