"""HERMIT: dialogue acts, frames and arguments as three levels of tags."""
