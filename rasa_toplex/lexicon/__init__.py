"""Known slot values: matching them, reading them and keeping them in sync."""
