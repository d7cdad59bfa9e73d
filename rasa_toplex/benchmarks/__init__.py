"""Data sets, the systems compared, and timing."""
