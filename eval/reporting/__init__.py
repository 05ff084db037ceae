"""Rendering of an evaluation as text tables and as an HTML report."""
