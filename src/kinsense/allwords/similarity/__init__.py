"""The relatedness measures of WordNet::Similarity."""
