"""The ways in which words can match the lexicon."""
