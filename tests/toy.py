"""A small model-labelled corpus and a tiny encoder, so that tests train in seconds."""

from itertools import cycle

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import frames_of

CITIES = ["Oslo", "Lima", "New York", "Cairo"]
CONTACTS = ["Ana", "Dad", "Bo"]

_TREES = [
    *["[IN:greet hello ]", "[IN:greet hi there ]", "[IN:greet good morning ]", "[IN:greet hey ]"],
    *["[IN:lights_off lights off ]", "[IN:lights_off turn the lights off ]"],
    *["[IN:lights_off switch off the lamp ]", "[IN:lights_off make it dark ]"],
    *["[IN:play_music play some [SL:genre jazz ] ]", "[IN:play_music play [SL:genre rock ] ]"],
    *["[IN:play_music put on some [SL:genre folk ] ]", "[IN:play_music play music ]"],
    *[f"[IN:book_trip fly to [SL:city {city} ] ]" for city in CITIES],
    *[f"[IN:book_trip book a trip to [SL:city {city} ] please ]" for city in CITIES],
    *[f"[IN:call_contact call [SL:contact {name} ] ]" for name in CONTACTS],
    *[f"[IN:call_contact ring [SL:contact {name} ] now ]" for name in CONTACTS],
    *[
        f"[IN:get_directions {ask} to [SL:destination [IN:get_home [SL:contact {name}]'s house]]]"
        for name, ask in zip(CONTACTS, cycle(["directions", "the way"]))
    ],
    "[IN:get_directions directions to [SL:destination the station ] ]",
]


def example(tree):
    text, nodes = read_brackets(tree, None)
    return Example(text, frames_of(nodes)[0].label, nodes)


def corpus():
    return Corpus(
        [example(tree) for tree in _TREES],
        tables={"city": [*CITIES, "Reading", "Zürich"]},
        synonyms={"NYC": "New York"},
    )


def build_encoder(folder):
    """An untrained two-layer BERT that knows the corpus's words, and spells any other."""
    import torch
    import transformers
    from tokenizers import BertWordPieceTokenizer

    words = {token.text.lower() for each in corpus().examples for token in tokenize(each.text)}
    letters = list("abcdefghijklmnopqrstuvwxyz0123456789.,!?'+&")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words - set(letters)), *letters]
    pieces += [f"##{letter}" for letter in letters]
    tokenizer = BertWordPieceTokenizer({piece: index for index, piece in enumerate(pieces)})
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
