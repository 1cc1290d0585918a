"""The rules alone: which moves they leave to the model."""

import pytest

from browseruse.models.local.moves import Step
from browseruse.models.local.reading import read_page, read_task
from browseruse.models.local.rules import Rules

TOOLS = ["click", "type_text", "select_option", "press_key", "goto", "done"]
HOME = '[0] <a> Acme → /\n[1] <a> Sign in → /in\n[2] <a> Pricing → /pricing\n[3] <input type="search"> Find'
LOGIN = '[0] <input type="text"> User\n[1] <input type="password"> Password\n[2] <button> Enter'


def user(text):
    return {"role": "user", "content": text}


def offered(task, snapshot, *earlier, tools=TOOLS):
    """`earlier` are the moves made so far, each with the snapshot it was made on."""
    steps = []
    for line, before in earlier:
        page = read_page([user(before)])
        steps.append(Step({move.line: move for move in Rules(task, page, steps, tools).moves()}[line], page))
    return [move.line for move in Rules(task, read_page([user(snapshot)]), steps, tools).moves()]


def test_element_lines_are_read_back():
    snapshot = (
        '<page>\nURL: http://a.test/\nTitle: A\n[0] <a> Up → /?a=b\nPick one.\n[5] <select name="a>b" required> '
        'Plan = "Solo" options: "Solo", "Team" (+3 more)\n[6] <div role="tab" selected> Details\n</page>\nWarning'
    )
    page = read_page([user(snapshot)])
    link, plan, tab = page.elements
    assert (page.url, page.title, page.text) == ("http://a.test/", "A", ["Pick one."])
    assert (link.name, link.href, tab.name, tab.index) == ('link "Up"', "/?a=b", 'item "Details"', 6)
    assert (plan.name, plan.value, plan.options) == ('select "Plan"', "Solo", ["Solo", "Team"])
    assert {"required", "more"} <= plan.traits


@pytest.mark.parametrize(
    "messages",
    [
        [user("Task: Log in\nSecrets: {{A}}. Type one."), user(f"<page>\n{HOME}\n</page>")],
        [user(f"Task: Log in\n\nCurrent page:\n{HOME}")],
        [user(f"{HOME}\n\nTask: Log in")],
        [user("Log in"), user(LOGIN), {"role": "tool", "content": f"clicked\n{HOME}"}],
    ],
)
def test_the_task_and_the_newest_page_are_found_wherever_they_stand(messages):
    assert read_task(messages) == "Log in"
    assert [element.label for element in read_page(messages).elements] == ["Acme", "Sign in", "Pricing", "Find"]


@pytest.mark.parametrize(
    ("task", "snapshot", "moves"),
    [
        ("Log in to Acme", HOME, ['link "Sign in": click']),
        ("Search for boots", HOME, ['textbox "Find": type "boots"']),
        ("See the costs", HOME, ['link "Sign in": click', 'link "Pricing": click']),
        ('Search for "Ford Focus"', HOME, ['textbox "Find": type "Ford Focus"']),
        ('Press "do it"', "[0] <button> Cancel\n[1] <button> Do it", ['button "Do it": click']),
        ("Press Pay", "[0] <button disabled> Pay", ["task: give up"]),
        ("Use password {{PIN}}", '[0] <input type="password"> Password', ['textbox "Password": type "{{PIN}}"']),
        ('Mail "Hi" to e@mail.test', '[0] <input type="email"> Mail', ['textbox "Mail": type "e@mail.test"']),
        ("Pick Oslo", '[0] <select> City = "Rome" options: "Rome", "Oslo"', ['select "City": choose "Oslo"']),
        ("Read http://a.test/b.", "URL: about:blank", ["browser: go to http://a.test/b"]),
    ],
)
def test_first_moves(task, snapshot, moves):
    assert offered(task, snapshot) == moves


def test_a_form_is_filled_sent_and_not_guessed_at_when_it_comes_back():
    task = "Log in as kim with password 77"
    lines = ['textbox "User": type "kim"', 'textbox "Password": type "77"', 'button "Enter": click']
    made = [(line, LOGIN) for line in lines]
    assert offered(task, LOGIN, *made[:1]) == [lines[1]]
    assert offered(task, LOGIN, *made[:2]) == [lines[2]]
    assert offered(task, "[0] <a> Log out → /out", *made) == ["task: done"]
    assert offered(task, LOGIN, *made) == ["task: give up"]


def test_of_like_buttons_that_beside_the_tasks_words_is_meant():
    page = read_page([user("Red mug\n[0] <button> Buy\nBlue jug\n[1] <button> Buy\nTeapot\n[2] <button> Buy")])
    assert [move.arguments for move in Rules("Buy the jug", page, [], TOOLS).moves()] == [{"index": 1}]


def test_only_offered_tools_are_used():
    box = '[0] <input type="search"> Find\n[1] <button> Go'
    typed = ('textbox "Find": type "boots"', box)
    assert offered("Search for boots", box, typed) == ['textbox "Find": press Enter']
    assert offered("Search for boots", box, typed, tools=["click", "type_text"]) == ['button "Go": click']
