"""From a sentence vector to ranked intents, in numpy."""
