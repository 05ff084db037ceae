"""The SenseRelate algorithm and its input formats."""
