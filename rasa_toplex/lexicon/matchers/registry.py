"""Every matcher by name, in the order in which they are asked. A new model uses them all."""

from rasa_toplex.lexicon.matchers.base import Matcher
from rasa_toplex.lexicon.matchers.exact import ExactMatcher
from rasa_toplex.lexicon.matchers.near.matcher import NearMatcher
from rasa_toplex.lexicon.matchers.pattern import PatternMatcher

MATCHERS: dict[str, type[Matcher]] = {
    "exact": ExactMatcher,
    "pattern": PatternMatcher,
    "near": NearMatcher,
}
