"""A network's inputs and label spaces, in numpy."""
