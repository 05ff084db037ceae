"""Selection of the related words whose sentences serve as examples of a sense."""
