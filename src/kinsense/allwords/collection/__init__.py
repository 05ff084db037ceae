"""Tagging of document collections: reading, output formats, checkpoints and data frames."""
