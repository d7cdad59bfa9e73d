"""The `rasa` command, without warnings that the demo's reader can do nothing about."""

import warnings

import sanic  # noqa: F401 (importing it turns every library's deprecation warnings on)

if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    # Rasa's validator overlooks that the form uses these.
    warnings.filterwarnings("ignore", message="The utterance 'utter_ask_")
    from rasa.__main__ import main

    main()
