"""The retrieve and filter stages: from corpus sentences to candidate rows."""
