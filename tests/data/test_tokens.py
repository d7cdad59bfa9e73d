from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex.data.tokens import tokenize, trimmed_span
from tests.data.strategies import TEXTS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Dad's house", ["Dad", "'", "s", "house"]),
        ("5kg at 10pm", ["5", "kg", "at", "10", "pm"]),
        ("C++.", ["C", "+", "+", "."]),
        ("明天去上海", ["明", "天", "去", "上", "海"]),
        ("दिल्ली जाना", ["दिल्ली", "जाना"]),
        ("Zu\u0308rich", ["Zu\u0308rich"]),
        ("👍🏽👨‍👩‍👧🇳🇴1️⃣", ["👍🏽", "👨‍👩‍👧", "🇳🇴", "1️⃣"]),
        ("\u200fمرحباً\u00a0بك", ["مرحباً", "بك"]),
        (" \t\x00\u200b", []),
    ],
)
def test_cuts(text, words):
    assert [token.text for token in tokenize(text)] == words


@given(TEXTS)
def test_tokens_are_ordered_pieces_of_the_text_without_white_space(text):
    tokens = tokenize(text)
    assert all(token.text == text[token.start : token.end] for token in tokens)
    assert all(token.text.split() == [token.text] for token in tokens)
    assert all(left.end <= right.start for left, right in pairwise(tokens))


@given(TEXTS)
def test_every_visible_character_is_in_a_token(text):
    covered = {index for token in tokenize(text) for index in range(token.start, token.end)}
    assert {found.start() for found in regex.finditer(r"[^\s\p{Cc}\p{Cf}]", text)} <= covered


@given(TEXTS)
def test_no_letter_is_cut_from_its_marks(text):
    starts = {token.start for token in tokenize(text)}
    assert not starts & {found.start() for found in regex.finditer(r"(?<=\p{L})\p{Mn}", text)}


@given(TEXTS, st.integers(0, 40), st.integers(0, 40))
def test_a_trimmed_span_is_the_stripped_text(text, start, length):
    first, last = trimmed_span(text, start, start + length)
    assert text[first:last] == text[start : start + length].strip()
