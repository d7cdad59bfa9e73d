"""What a running model follows: files, stores and URLs."""
