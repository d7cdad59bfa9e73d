"""The `rasa` command, without lines that the demo's reader can do nothing about."""

import logging
import warnings


def show_unless_deprecation(message, category, *place, show=warnings.showwarning):
    if not issubclass(category, DeprecationWarning | PendingDeprecationWarning | FutureWarning):
        show(message, category, *place)


if __name__ == "__main__":
    # A filter would not last: Sanic and others put their own in front of it when imported.
    warnings.showwarning = show_unless_deprecation
    # Rasa's validator overlooks that the form uses these.
    warnings.filterwarnings("ignore", message="The utterance 'utter_ask_")
    # These log each request for the encoder's files.
    for library in ("httpx", "huggingface_hub"):
        logging.getLogger(library).addFilter(lambda record: record.levelno >= logging.ERROR)
    from rasa.__main__ import main

    main()
