import pytest

from rasa_toplex import load
from rasa_toplex.artifact.contents import read_artifact
from rasa_toplex.data.tree import INTENT, SLOT, TokenNode
from rasa_toplex.runtime.answers import Answers


@pytest.mark.parametrize(
    ("found", "confidence", "refused", "expected"),
    [
        ("genre", 0.99, True, []),
        ("genre", 0.99, False, ["city"]),
        ("genre", 0.6, True, ["city"]),
        ("city", 0.99, True, ["city"]),
    ],
)
def test_a_bare_listed_word_has_its_lists_type_unless_the_network_is_sure_of_another(
    hermit_folder, found, confidence, refused, expected
):
    model = load(hermit_folder)
    message = model.reader.message("jazz!", model.lexicon.view({"city": ["jazz"]}))
    slot = TokenNode(SLOT, found, 0, 1, confidence=confidence)
    tree = (TokenNode(INTENT, "play_music", 0, 2, (slot,)),)
    answers = Answers(read_artifact(hermit_folder))
    listed = answers.listed(message, tree, message.matches if refused else ())
    assert [each.entity for each in listed] == expected
