"""Readers of lexicon files and replies."""
