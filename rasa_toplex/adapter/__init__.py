"""Translation between Rasa's objects and ours, for the classes in `components`."""
