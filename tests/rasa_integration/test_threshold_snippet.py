"""The report's FallbackClassifier lines, pasted into Rasa, do what the report says."""

import html
import re
from dataclasses import replace

import pytest
import yaml

from rasa_toplex.data.parse import Ranked
from rasa_toplex.evaluation.report import Fold, build_report
from rasa_toplex.evaluation.saving import render_page
from tests.evaluation.cases import answer

pytest.importorskip("rasa")


def test_rasa_falls_back_as_often_as_the_page_says():
    from rasa.nlu.classifiers.fallback_classifier import FallbackClassifier
    from rasa.shared.nlu.training_data.message import Message

    def row(intent, best, second):
        scored = answer(intent, "a", best)
        ranking = (Ranked("a", best), Ranked("b", second))
        return replace(scored, parse=replace(scored.parse, ranking=ranking))

    # Two right answers lead their runner-up by less than Rasa's default of 0.1.
    rows = [row("a", 0.9, 0.05), row("a", 0.45, 0.44), row("a", 0.4, 0.35), row("b", 0.3, 0.1)]
    report = build_report("model", [Fold(rows, {"a", "b"})])
    snippet = re.search(r"<pre>(.*?)</pre>", render_page(report), re.DOTALL)[1]
    (config,) = yaml.safe_load(html.unescape(snippet))
    defaults = FallbackClassifier.get_default_config()
    assert config.pop("name") == FallbackClassifier.__name__ and set(config) <= set(defaults)

    messages = [Message(data=row.parse.to_dict()) for row in rows]
    FallbackClassifier({**defaults, **config}).process(messages)
    stopped = [message.get("intent")["name"] == "nlu_fallback" for message in messages]
    (promised,) = (effect for effect in report.thresholds if effect.threshold == report.threshold)
    assert stopped == [False, False, False, True]
    assert promised.in_scope_fallbacks == 25
