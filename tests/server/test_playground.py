"""Drives the playground in headless Chromium."""

import signal

import pytest

from rasa_toplex.data.parse import Parse, Ranked, Retrieval
from rasa_toplex.data.tree import INTENT, SLOT, Candidate, Node
from rasa_toplex.server.access import Access
from tests.browser import HTML, browser, expect  # noqa: F401
from tests.server.serving import PATIENCE, TOKEN


@pytest.fixture
def visit(browser):  # noqa: F811
    """Opens a server's page. A script error, a breach of policy or an outside request fails."""
    faults = []
    page = browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))

    def go(client):
        page.on("request", lambda sent: sent.url.startswith(client.url) or faults.append(sent.url))
        page.goto(client.url)
        expect(page.locator("#model")).to_contain_text("intents")
        return page

    yield go
    page.close()
    assert faults == []


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    expect(page.locator("#highlighted")).to_have_text(text)


def add_entry(page, entity, text):
    page.locator("#entry-entity").select_option(entity)
    page.locator("#entry-text").fill(text)
    page.get_by_role("button", name="Add").click()


def test_the_page_may_load_nothing_from_elsewhere(server):
    policy = server.send("GET", "/").headers["Content-Security-Policy"]

    assert "default-src 'none'" in policy
    assert not any(word in policy for word in ("unsafe", "http", "*"))


def test_it_shows_the_ranking_entities_frames_and_matches(server, visit):
    page = visit(server)

    say(page, "fly to Oslo")

    expect(page.locator("#ranking .name").first).to_have_text("book_trip")
    expect(page.locator("mark[data-label=city]")).to_have_text(["Oslo"])
    expect(page.locator("#tree-title")).to_have_text("Frames")
    expect(page.locator("#tree .tag")).to_have_text(["book_trip", "city"])
    expect(page.locator("#matches .verdict")).to_have_text(["✓ used"])


def test_offsets_count_code_points(server, visit):
    page = visit(server)
    # A payload's entities cover its JSON, whatever the model has learnt.
    say(page, '/greet{"genre": "🎉🎉"} 🎉')

    expect(page.locator("mark")).to_have_text(['{"genre": "🎉🎉"}'])


def test_it_draws_a_nested_tree_that_fits_a_phone(start, top_folder, visit):
    page = visit(start(top_folder))
    page.set_viewport_size({"width": 360, "height": 700})

    say(page, "directions to Ana's house")

    labels = ["get_directions", "destination", "get_home", "contact"]
    expect(page.locator("#tree .tag")).to_have_text(labels)
    expect(page.locator("#tree ul ul ul .words")).to_have_text(["Ana"])
    say(page, "fly to " + "o" * 90)
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360


def test_without_a_token_an_entry_changes_this_pages_parse_only(server, visit):
    page = visit(server)
    say(page, "fly to Velmora")
    expect(page.locator("#matches li")).to_have_count(0)
    expect(page.locator("#entry-store")).to_be_disabled()

    add_entry(page, "city", "Velmora")

    expect(page.locator("#matches .words")).to_have_text(["Velmora"])
    assert server.matches("fly to Velmora") == []
    page.get_by_role("button", name="Remove Velmora").click()
    expect(page.locator("#matches li")).to_have_count(0)


def test_with_the_token_an_entry_is_stored(start, visit):
    client = start()
    page = visit(client)
    say(page, "fly to Oslo")
    page.locator("#entry-store").check()
    page.get_by_label("Value").fill(HTML)

    page.get_by_label("Token", exact=True).fill("wrong")
    add_entry(page, "city", "Oslo")
    expect(page.locator("#entry-problem")).to_contain_text("token is missing or wrong")

    page.get_by_label("Token", exact=True).fill(TOKEN)
    add_entry(page, "city", "Oslo")
    expect(page.locator("#tree")).to_contain_text(f"= {HTML}")
    assert client.lexicon("GET", "city").data["entries"] == [{"text": "Oslo", "value": HTML}]


def test_html_in_a_message_or_an_entry_stays_text(server, visit):
    page = visit(server)

    say(page, f"fly to {HTML}")
    add_entry(page, "city", HTML)

    expect(page.locator("#entries .words")).to_have_text([HTML])
    expect(page.locator("#matches .words")).to_have_text([HTML])
    expect(page.locator("img, b")).to_have_count(0)


def open_store_card(page):
    page.locator("#entry-entity").select_option("city")
    page.locator("#entry-store").check()
    page.get_by_label("Token", exact=True).fill(TOKEN)


def test_it_shows_what_the_store_really_holds(start, visit, tmp_path):
    (tmp_path / "city.csv").write_text("text,value\nOslo,FILE\n")
    client = start(lexicon_sources=["city.csv", "sqlite:///ours.db"])
    client.lexicon("PUT", "city", [{"text": "Oslo", "value": "STORE"}, "Quito"])
    page = visit(client)
    open_store_card(page)
    expect(page.locator("#stored li").first).to_contain_text("= STOREanother source gives FILE")

    add_entry(page, "city", "   ")
    expect(page.locator("#entry-problem")).to_contain_text("blank")
    add_entry(page, "city", "QUITO")
    expect(page.locator("#stored .words")).to_have_text(["Oslo", "QUITO"])
    page.get_by_role("button", name="Remove QUITO from the store").click()
    expect(page.locator("#stored .words")).to_have_text(["Oslo"])


def test_a_double_click_removes_one_entry(start, visit):
    client = start()
    client.lexicon("PUT", "city", ["Aa", "Ab", "Ac"])
    page = visit(client)
    open_store_card(page)

    page.get_by_role("button", name="Remove Aa").click()
    expect(page.locator("#stored .words")).to_have_text(["Ab", "Ac"])
    page.get_by_role("button", name="Remove Ab").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    add_entry(page, "city", "Ad")

    expect(page.locator("#stored .words")).to_have_text(["Ab", "Ac", "Ad"])


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs to pause a process")
def test_a_paused_server_gets_a_waiting_sign_and_then_a_message(server, visit):
    page = visit(server)
    say(page, "fly to Oslo")

    server.process.send_signal(signal.SIGSTOP)
    try:
        page.locator("#message").fill("hello")
        expect(page.locator("#waiting")).to_contain_text("Waiting")
        expect(page.locator("#parse-problem")).to_contain_text("has not answered")
        expect(page.locator("#ranking li")).to_have_count(0)
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.locator("#ranking .name").first).to_have_text("greet")


def test_it_follows_a_restart_with_another_model_and_a_parse_token(start, top_folder, visit):
    first = start()
    page = visit(first)
    say(page, "directions to Ana's house")

    first.stop()
    expect(page.locator("#model")).to_contain_text("cannot be reached")
    start(top_folder, port=first.port, access=Access("127.0.0.1", parse_token="parse-only"))

    expect(page.locator("#model")).to_contain_text("TopParser")
    expect(page.locator("#entry-store")).to_be_disabled()
    expect(page.locator("#parse-problem")).to_contain_text("TOPLEX_PARSE_TOKEN")
    page.get_by_label("Parse token").fill("parse-only")
    expect(page.locator("#tree")).to_contain_text("get_home")


def test_it_says_why_a_text_was_not_parsed(server, visit):
    page = visit(server)

    say(page, "o" * 2001)

    expect(page.locator("#fallback")).to_contain_text("too long")


def test_it_shows_the_answer_corrections_and_candidates(start, visit):
    client = start()
    text = "يمكن New Yrok or Lime"
    candidates = (Candidate("Lima", "LIM", 0.8), Candidate(HTML, None, 0.7))
    slots = (
        Node(SLOT, "city", 5, 13, value="New York", listed=True, corrected=True),
        Node(SLOT, "city", 17, 21, candidates=candidates),
    )
    parse = Parse(
        text,
        (Ranked("faq", 0.9),),
        (Node(INTENT, "faq", 0, len(text), children=slots, response_key="faq/where"),),
        responses=(Ranked("faq/where", 0.8), Ranked("faq/when", 0.2)),
        retrieval=Retrieval(("faq",), ({"text": HTML},)),
    )
    client.model.parse = lambda *_, **__: parse
    page = visit(client)

    say(page, text)

    expect(page.locator("#answer-text")).to_have_text(HTML)
    expect(page.locator("#answers .name")).to_have_text(["faq/where", "faq/when"])
    expect(page.locator("#tree")).to_contain_text("= New Yorklisted · corrected")
    expect(page.locator(".candidate > bdi")).to_have_text(["Lima", HTML])
    expect(page.locator("img, b")).to_have_count(0)


def test_a_label_stays_with_its_words_in_a_line_that_starts_in_arabic(server, visit):
    page = visit(server)
    text = "أريد السفر to New York أو دبي now"
    spans = [(14, 26), (27, 30)]  # the first mixes both directions
    entities = [{"entity": "city", "start": start, "end": end} for start, end in spans]

    boxes = page.evaluate(
        """async (parse) => {
          const { highlighted } = await import("./drawing.js");
          const line = document.getElementById("highlighted").cloneNode();
          line.append(...highlighted(parse));
          document.body.append(line);
          return [...line.querySelectorAll("mark")].map((mark) => mark.getClientRects().length);
        }""",
        {"text": text, "entities": entities},
    )

    assert boxes == [1, 1]
