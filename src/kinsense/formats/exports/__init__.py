"""Dataset exports for other tools."""
