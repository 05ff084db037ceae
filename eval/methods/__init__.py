"""The adapters that run each method on a task."""
