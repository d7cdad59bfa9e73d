"""Parsing with a trained model, without torch."""
