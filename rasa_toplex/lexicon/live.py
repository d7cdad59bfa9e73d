"""The lexicon of a loaded model."""

from rasa_toplex.lexicon.locations import effective_locations
from rasa_toplex.lexicon.own import OwnEntries
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import Options


class LiveLexicon:
    def __init__(self, trained: TrainedLexicon, options: Options) -> None:
        self.sources = [location.address for location in effective_locations(options)]
        self._own = OwnEntries(trained.links)
        self._trained_layers = trained.layers

    def view(self, message: object = None, conversation: object = None) -> LexiconView:
        layers = [] if message is None else [self._own.of_message(message)]
        if conversation is not None:
            layers.append(self._own.of_conversation(conversation))
        return LexiconView([*layers, *self._trained_layers])

    def refresh(self) -> None:
        """No source is followed yet."""

    def close(self) -> None:
        """No source is followed yet."""
