"""Tokens, span trees, and the files that hold them."""
