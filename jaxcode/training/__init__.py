"""The one trainer, and what it reads and writes. It names no system."""
