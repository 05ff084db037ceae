"""The stages of `fit_weights.py`."""
