"""Drives the playground in headless Chromium."""

import shutil

import pytest

from tests.server.serving import PATIENCE, TOKEN

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

HTML = "<img src=x onerror=alert(1)><b>hi</b>"


@pytest.fixture(scope="module")
def browser():
    paths = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    path = next(paths, None)
    if path is None:
        pytest.skip("needs chromium or google-chrome on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, timeout=PATIENCE * 1000)


@pytest.fixture
def visit(browser):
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
    page.get_by_label("Message").fill(text)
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

    page.get_by_label("Token").fill("wrong")
    add_entry(page, "city", "Oslo")
    expect(page.locator("#entry-problem")).to_contain_text("token is missing or wrong")

    page.get_by_label("Token").fill(TOKEN)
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
