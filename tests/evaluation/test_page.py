"""The report in headless Chromium."""

from rasa_toplex.evaluation.comparison import compare
from rasa_toplex.evaluation.report import Fold, build_report
from rasa_toplex.evaluation.saving import render_page
from tests.browser import browser  # noqa: F401
from tests.evaluation.cases import gold, parsed

_LEFT_EDGES = """(line, parts) => parts.map(part => {
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (!texts.nextNode().data.includes(part));
    const range = new Range(), at = texts.currentNode.data.indexOf(part);
    range.setStart(texts.currentNode, at);
    range.setEnd(texts.currentNode, at + part.length);
    return range.getBoundingClientRect().left;
})"""


def test_each_label_stands_before_its_arabic_words(browser):  # noqa: F811
    row = compare(
        gold("[IN:go اذهب [SL:إلى [IN:home بيت ] ] الآن غدا ]"),
        parsed("[IN:go اذهب بيت الآن غدا ]"),
    )
    page = browser.new_page()
    page.set_content(render_page(build_report("model", [Fold([row], {"go"})])))
    page.add_style_tag(content="li { white-space: nowrap }")
    in_order = ["IN:go", "اذهب", "SL:", "IN:home", "بيت", "غدا", "الآن"]  # the last two are one run
    edges = page.locator("li", has_text="labelled").evaluate(_LEFT_EDGES, in_order)
    assert edges == sorted(edges)
