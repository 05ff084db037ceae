"""The stages of `train_encoder.py`."""
