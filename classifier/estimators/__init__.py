"""The estimators that a model can hold."""
