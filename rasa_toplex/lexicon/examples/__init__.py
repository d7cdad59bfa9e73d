"""Intent examples that change while a model runs, followed as lexicon entries are."""
