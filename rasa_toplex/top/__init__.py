"""The TOP span parser: intents and slots nested to any depth."""
