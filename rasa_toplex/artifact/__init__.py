"""The stored format of a model, which no other package reads or writes."""
