"""File I/O."""
