"""Parsers and writers of pattern files."""
