"""The measures that compare glosses."""
