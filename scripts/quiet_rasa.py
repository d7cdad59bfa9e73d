"""The `rasa` command, without lines that the demo's reader can do nothing about."""

import logging
import warnings

DEPRECATIONS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
# Rasa overlooks that a form uses its questions, and counts a retrieval intent twice.
FALSE_ALARMS = ("The utterance 'utter_ask_", "The following duplicated intents")
show_warning = warnings.showwarning


def show_if_useful(message, category, *place):
    if not (issubclass(category, DEPRECATIONS) or str(message).startswith(FALSE_ALARMS)):
        show_warning(message, category, *place)


if __name__ == "__main__":
    # A filter would not last, since Rasa and Sanic put their own in front of it.
    warnings.showwarning = show_if_useful
    for library in ("httpx", "huggingface_hub.utils._http"):  # they report on each download
        logging.getLogger(library).addFilter(lambda record: record.levelno >= logging.ERROR)
    from rasa.__main__ import main

    main()
