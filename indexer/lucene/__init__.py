"""Access to Lucene through pyjnius."""
