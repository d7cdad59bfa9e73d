import pytest

from rasa_toplex.intents.negation import affirmative, is_refusal


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Please don’t call me", "Please call me"),
        ("I no longer need it", "I need it"),
        ("ich möchte keine Werbung", "ich möchte Werbung"),
        ("je ne veux pas de SMS", "je veux de SMS"),
        ("no quiero una factura", "quiero una factura"),
        ("nem kérek számlát", "kérek számlát"),
        ("я не хочу страховку", "я хочу страховку"),
        ("不要发短信", "发短信"),
    ],
)
def test_a_refusal_and_what_is_refused(text, plain):
    assert is_refusal(text)
    assert affirmative(text).split() == plain.split()


@pytest.mark.parametrize(
    "text",
    ["don't know my id", "my card does not work", "no puedo entrar", "es geht nicht", "notify me"],
)
def test_a_complaint_is_no_refusal(text):
    assert not is_refusal(text)
