"""Transformer encoders and their backends."""
