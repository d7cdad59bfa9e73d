"""Entries that are misspelt, spaced otherwise, inflected or named in part."""
