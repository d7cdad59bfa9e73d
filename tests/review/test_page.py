"""Drives the review page in headless Chromium."""

import pytest

from tests.browser import HTML, browser, expect  # noqa: F401
from tests.server.serving import PATIENCE

TEXTS = ["hello friend", "play some blues", "make it dark now", "ring somebody"]
TOPIC = [f"zzz qqq xxx www {ending}" for ending in "abcde"]


@pytest.fixture
def visit(browser):  # noqa: F811
    """Opens a tab. A script error or a breach of the page's policy fails the test."""
    faults = []
    context = browser.new_context()
    context.set_default_timeout(PATIENCE * 1000)

    def go(client):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.goto(client.url)
        expect(page.locator("#progress")).to_contain_text("left")
        return page

    yield go
    context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        expect(page.locator("#subject")).not_to_have_attribute("aria-busy", "true")


def choose(page, typed):
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type(typed)
    press(page, "Enter")


def current(page):
    return page.locator("#messages .text").text_content()


def suggested(page):
    return page.locator("#suggestions .name").all_text_contents()


def labels(client):
    return {label.written: label.intent for label in client.session.file.labels().values()}


def without_entities(page):
    while page.locator("#messages mark").count():
        press(page, "x")


def test_the_keyboard_labels_skips_and_undoes_across_a_reload(start, visit):
    client = start(TEXTS)
    page = visit(client)
    wanted = {}

    for key, place in (("Enter", 0), ("3", 2)):
        without_entities(page)
        wanted[current(page)] = suggested(page)[place]
        press(page, key)
    without_entities(page)
    named = current(page)
    press(page, "n")
    choose(page, "ask price")
    assert labels(client) == {**wanted, named: "ask_price"}
    press(page, "s")
    expect(page.locator("#progress")).to_have_text("3 labelled · 1 skipped · 0 messages left")

    page.reload()
    expect(page.locator("#steps li")).to_have_count(4)
    press(page, "u", "Control+z")
    assert (current(page), labels(client)) == (named, wanted)


def test_arrows_move_with_no_decision(start, visit):
    client = start(TEXTS)
    page = visit(client)
    first, second = current(page), page.locator("#next .words").first.text_content()

    press(page, "ArrowDown")
    assert current(page) == second
    press(page, "ArrowUp")
    assert (current(page), labels(client)) == (first, {})


def test_a_new_suggestion_never_takes_a_number_that_is_on_screen(start, visit):
    client = start(["zzz refund zzz", "zzz refund qq"])
    page = visit(client)
    before = suggested(page)

    client.label("refund", page.locator("#next .words").text_content())

    expect(page.locator("#suggestions .name")).to_have_text([*before, "refund"])


def test_a_group_gets_one_new_intent_but_for_what_is_unticked(start, visit, all_unfamiliar):
    client = start(TOPIC)
    page = visit(client)
    expect(page.locator("#groups li")).to_have_count(1)

    press(page, "g", "ArrowDown", "ArrowDown", "Space")
    members = page.locator("#messages .text").all_text_contents()
    press(page, "Enter")
    choose(page, "sleep")

    labelled = {label.text: label.intent for label in client.session.file.labels().values()}
    assert sorted(members) == TOPIC
    assert labelled == dict.fromkeys(set(TOPIC) - {members[1]}, "sleep")
    press(page, "u")
    assert labels(client) == {}
    expect(page.locator("#messages .text")).to_have_count(len(TOPIC))


def drag_over(page, words):
    """From just inside the first character to just inside the last, as they are drawn."""
    box = page.locator("#messages .text").evaluate(
        """(shown, words) => {
            const node = [...shown.childNodes].find((each) => each.data?.includes(words));
            const range = new Range();
            range.setStart(node, node.data.indexOf(words));
            range.setEnd(node, node.data.indexOf(words) + words.length);
            return range.getBoundingClientRect().toJSON();
        }""",
        words,
    )
    middle = box["top"] + box["height"] / 2
    page.mouse.move(box["left"] + 9, middle)
    page.mouse.down()
    page.mouse.move(box["right"] - 9, middle, steps=3)
    page.mouse.up()


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("👩‍👩‍👧 🎉 from Buenos Aires to 𝒪slo now", "Buenos Aires", "𝒪slo"),
        ("😀 أريد السفر من مدينة الرياض إلى Paris غدا", "مدينة الرياض", "Paris"),
    ],
)
def test_the_mouse_marks_entities(start, visit, text, first, second):
    client = start([text])
    page = visit(client)
    without_entities(page)

    drag_over(page, first)
    page.get_by_role("option", name="city").click()
    drag_over(page, second)
    choose(page, "place:to")
    press(page, "1")

    marked = text.replace(first, f"[{first}](city)")
    assert list(labels(client)) == [
        marked.replace(second, f'[{second}]{{"entity": "place", "role": "to"}}')
    ]


def test_the_keyboard_marks_an_entity_and_a_click_unmarks_one(start, visit):
    client = start(["ring 🎉 nice Nice"])
    page = visit(client)
    without_entities(page)

    press(page, "e")
    choose(page, "ring")
    choose(page, "genre")
    press(page, "e")
    page.keyboard.type("nice")
    press(page, "ArrowDown", "Enter")
    choose(page, "cit")
    page.get_by_role("button", name="Unmark ring").click()
    press(page, "Enter")

    assert list(labels(client)) == ["ring 🎉 nice [Nice](city)"]


def test_messages_stay_text(start, visit):
    page = visit(start([f"{HTML} {number}" for number in range(5)]))

    press(page, "Enter")
    expect(page.locator("#steps")).to_contain_text(HTML)
    expect(page.locator("#next")).to_contain_text(HTML)
    assert HTML in current(page) and page.locator("img, b").count() == 0


def test_two_tabs_lose_nothing(start, visit):
    client = start(TEXTS)
    one, other = visit(client), visit(client)
    contested = current(one)

    press(one, "n")
    choose(one, "first")
    press(other, "n")
    choose(other, "second")
    expect(other.locator("#notice")).to_contain_text("keeps its earlier label, first")
    press(other, "u")
    expect(other.locator("#notice")).to_contain_text("nothing to undo")
    press(other, "Enter")
    expect(one.locator("#progress")).to_contain_text("2 labelled")
    press(one, "u")

    assert len(labels(client)) == 1 and current(one) == contested


def test_a_slow_server_shows_a_sign_and_impatient_keys_label_nothing_more(start, visit):
    client = start(TEXTS)
    page = visit(client)
    held = []
    page.route("**/label", lambda route: held.append(route))
    page.reload()  # a route may reach an open page too late for its next request
    expect(page.locator("#progress")).to_contain_text("left")

    for _ in range(3):
        page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_have_text("Waiting for the server…")
    [request] = held
    request.continue_()

    expect(page.locator("#progress")).to_contain_text("1 labelled")
    expect(page.locator("#waiting")).to_be_empty()


def test_with_the_server_down_the_work_stays_on_screen_until_it_is_back(start, visit):
    client = start(["ring somebody"])
    page = visit(client)
    without_entities(page)
    press(page, "e")
    choose(page, "somebody")
    choose(page, "contact")

    client.stop()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not known to be saved")
    client = start(["something new", "ring somebody"], port=client.port)
    press(page, "Enter")

    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()
    assert list(labels(client)) == ["ring [somebody](contact)"]
