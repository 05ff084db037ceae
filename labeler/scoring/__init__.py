"""The score stage: how each family of methods assigns senses to candidate rows."""
