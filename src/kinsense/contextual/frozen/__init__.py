"""Inference for models of format version 1, which were trained on frozen encoders."""
