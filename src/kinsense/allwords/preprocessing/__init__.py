"""Tokenization, lemmatization, compounds and proper nouns for the contextual method."""
