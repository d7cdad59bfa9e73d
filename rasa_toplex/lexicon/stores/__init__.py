"""The databases that hold entries."""
