"""The steps of `build_index`: planning, reading files into parts, and indexing segments."""
