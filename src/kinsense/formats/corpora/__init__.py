"""Sense-tagged corpora and their keys."""
