"""NLU for Rasa: the HERMIT tagger, a TOP span parser and lexicons that change while it runs."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Resolved on first use, so that importing the package loads neither Rasa nor ONNX Runtime.
_HOMES = {
    "HermitTagger": "rasa_toplex.components",
    "TopParser": "rasa_toplex.components",
    "ToplexError": "rasa_toplex.errors",
    "load": "rasa_toplex.runtime.model",
    "open_store": "rasa_toplex.lexicon.stores.registry",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
