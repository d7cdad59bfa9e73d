"""A reader or a writer for each format of training data."""
