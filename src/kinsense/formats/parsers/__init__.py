"""Parsers of files of records with named fields. They yield values exactly as stored."""
