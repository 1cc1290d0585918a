import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browseruse.models.repair import repair
from tests.models.kit import TOOLS, call, made, tool

seeded = settings(derandomize=True, max_examples=80, deadline=None, database=None)
CLICK = [("click", {"index": 3})]

index = st.integers(0, 9999)
text = st.text(max_size=20) | st.sampled_from(["007", "true", '{"name": "click"}', "{{PASSWORD}}", "it's }", "[3]"])
meant = st.one_of(
    st.tuples(st.just("click"), st.fixed_dictionaries({"index": index})),
    st.tuples(st.just("type_text"), st.fixed_dictionaries({"index": index, "text": text, "submit": st.booleans()})),
    st.tuples(st.just("select_option"), st.fixed_dictionaries({"index": index, "options": st.lists(text, max_size=3)})),
    st.tuples(st.just("go_back"), st.just({})),
)
spellings = st.sampled_from(
    [str, str.upper, str.title, lambda name: name.title().replace("_", ""), "functions.{}".format]
)
prose = st.sampled_from(
    ["", "Sure, I'll do it: ", "I use {{PASSWORD}} (see [3]).\n", "\n```json\n", "<tool_call>", "好的。"]
)
ids = st.sampled_from(["", None, "call_0", "call_1", "used"])
anything = st.recursive(
    st.none() | st.booleans() | index | st.text("{}[]\"':,\\ ()a1\n", max_size=20) | st.just("click"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["name", "arguments", "function", "index", "options", "id"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


def stringly(arguments):
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in arguments.items()}


def assert_history_matches(reply):
    written = reply.message.get("tool_calls", [])
    assert [(each["id"], each["function"]["name"], json.loads(each["function"]["arguments"])) for each in written] == [
        (each.id, each.name, each.arguments) for each in reply.calls
    ]
    assert len({each.id for each in reply.calls} - {"", "used"}) == len(reply.calls)


@seeded
@given(st.lists(st.tuples(meant, spellings, st.booleans(), prose, prose, ids), min_size=1, max_size=3))
def test_a_mangled_call_is_the_call_that_was_meant(parts):
    sent = [
        call(spell(name), before + json.dumps(stringly(arguments) if as_text else arguments) + after, call_id)
        for (name, arguments), spell, as_text, before, after, call_id in parts
    ]
    reply = repair({"tool_calls": sent}, TOOLS, used_ids={"used"})
    assert made(reply) == [part[0] for part in parts]
    assert_history_matches(reply)
    assert repair(reply.message, TOOLS).message == reply.message


@seeded
@given(st.lists(meant, min_size=1, max_size=3), spellings, prose, prose, st.sampled_from(["arguments", "parameters"]))
def test_calls_written_as_text_are_found(calls, spell, before, after, key):
    content = "\n".join(before + json.dumps({"name": spell(name), key: arguments}) + after for name, arguments in calls)
    reply = repair({"content": content}, TOOLS)
    assert made(reply) == calls
    assert_history_matches(reply)


@seeded
@given(meant, st.data())
def test_half_a_call_is_never_made(whole, data):
    arguments = json.dumps(whole[1])
    half = arguments[: data.draw(st.integers(0, len(arguments) - 1))]
    assert made(repair({"tool_calls": [call(), call(whole[0], half)]}, TOOLS, cut_short=True)) == CLICK
    assert not repair({"content": f'{{"name": "{whole[0]}", "arguments": {half}'}, TOOLS, cut_short=True).calls


@seeded
@given(st.lists(anything, max_size=2), anything, anything)
def test_nonsense_gives_a_well_formed_history(calls, arguments, content):
    odd = {"function": {"name": "select_option", "arguments": arguments}}
    for message in ({"tool_calls": [*calls, odd]}, {"content": json.dumps(content)}, {"content": str(content)}):
        assert_history_matches(repair(message, TOOLS))


@pytest.mark.parametrize(
    "arguments",
    [
        "{'index': 3,}",
        "{index: 3",
        '{"Index": "[3]"}',
        '{"index": 3.0, "button": null}',
        json.dumps('{"index": 3}'),
        '{"arguments": {"index": 3}}',
        '{}{"index": 3}',
    ],
)
def test_broken_arguments(arguments):
    assert made(repair({"tool_calls": [call("click", arguments)]}, TOOLS)) == CLICK


@pytest.mark.parametrize(
    ("name", "written", "mended"),
    [
        ("click", {"index": 3, "button": "Right"}, {"index": 3, "button": "right"}),
        ("click", {"index": "3 or 4"}, {"index": "3 or 4"}),
        ("click", {"index": "3.5"}, {"index": 3.5}),
        ("type_text", {"index": 3, "text": 42}, {"index": 3, "text": "42"}),
        ("select_option", {"options": "Red, dark"}, {"options": ["Red, dark"]}),
        ("select_option", {"options": "[none]"}, {"options": ["[none]"]}),
        ("select_option", {"options": "['a', 2]"}, {"options": ["a", "2"]}),
        ("wait", {"seconds": ""}, {}),
        ("done", {"answer": {"total": 3}}, {"answer": '{"total": 3}'}),
        ("fly", {"to": "3"}, {"to": "3"}),
        ("click", {"element": 3}, {"element": 3}),
    ],
)
def test_values_are_mended_only_where_the_meaning_is_plain(name, written, mended):
    assert made(repair({"tool_calls": [call(name, written)]}, TOOLS)) == [(name, mended)]


def test_a_reply_that_loops_until_its_limit_makes_each_call_once():
    cycle = [call("type_text", {"index": 2, "text": "Ada"}), call("click", {"index": 3})]
    expected = [("type_text", {"index": 2, "text": "Ada"}), *CLICK]
    assert made(repair({"tool_calls": cycle * 200}, TOOLS, cut_short=True)) == expected
    assert made(repair({"content": "click(3)\n" * 200}, TOOLS, cut_short=True)) == CLICK
    assert made(repair({"tool_calls": cycle * 2}, TOOLS)) == expected * 2


def test_nested_output_is_mended():
    tools = [tool("done", output={"type": "object", "properties": {"total": {"type": "number"}}})]
    reply = repair({"tool_calls": [call("done", {"output": '{"total": "1.5"}'})]}, tools)
    assert made(reply) == [("done", {"output": {"total": 1.5}})]


@pytest.mark.parametrize(
    "content",
    [
        "<tool_call>\n<function=click>\n<parameter=index>\n3\n</parameter>\n</function>\n</tool_call>",
        '<function=click>{"index": 3}</function>',
        '[TOOL_CALLS][{"name": "click", "arguments": {"index": 3}}]',
        '{"tool_calls": [{"type": "function", "function": {"name": "click", "arguments": "{\\"index\\": 3}"}}]}',
        '{"action": "click", "index": 3}',
        "```python\nclick(3)\n```",
        "[click(index=3)]",
        '<think>Perhaps {"name": "go_back", "arguments": {}}</think>{"tool": "click", "index": 3}',
    ],
)
def test_ways_of_writing_a_call(content):
    reply = repair({"content": content}, TOOLS)
    assert made(reply) == CLICK and reply.message["content"] is None


@pytest.mark.parametrize(
    "content",
    [
        "I should not click(3) yet.",
        'The customer is {"name": "Alice", "age": 3}.',
        '<think>Perhaps {"name": "go_back", "arguments": {}}',
        "click(__import__('os').getpid())",
        pytest.param('{"a":' * 5000, id="deep"),
    ],
)
def test_talk_is_no_call(content):
    reply = repair({"content": content, "tool_calls": []}, TOOLS)
    assert reply.calls == [] and reply.message == {"role": "assistant", "content": content}


def test_the_prose_around_a_written_call_stays():
    reply = repair({"content": 'The total is 42.\n<tool_call>{"name": "go_back", "arguments": {}}</tool_call>'}, TOOLS)
    assert reply.message["content"] == "The total is 42."
