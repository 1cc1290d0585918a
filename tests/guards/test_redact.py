import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from browseruse.core.result import Result
from browseruse.guards.redact import Redactor

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
LETTERS = "abcdefXYZ0123456789 +%&#;<>\"'\\/=?éßİΣ密码😀"
secrets = st.text(LETTERS, min_size=8, max_size=30).filter(lambda text: len("".join(text.split())) >= 8)
around = st.text("gh[]():|\n", max_size=10)  # shares no letter with a secret
ECHOES = {
    "plain": str,
    "url": lambda text: quote(text, safe=""),
    "form": quote_plus,
    "url twice": lambda text: quote(quote(text, safe=""), safe=""),
    "html": html.escape,
    "html numbers": lambda text: "".join(f"&#{ord(c)};" for c in text),
    "url in html": lambda text: html.escape(quote(text, safe="&'")),
    "json": lambda text: json.dumps(text)[1:-1],
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
}


def hiding(secret, used=True):
    redact = Redactor()
    redact.hide(secret, "PW", used=used)
    return redact


def left_of(redacted, before, after):
    return redacted.removeprefix(before).removesuffix(after).replace("{{PW}}", "").replace("{{hidden-PW}}", "")


@seeded
@given(secrets, around, around)
def test_every_echo_is_taken_out_and_its_surroundings_stay(secret, before, after):
    redact = hiding(secret := secret.strip())
    for name, echo in ECHOES.items():
        redacted = redact(f"{before}{echo(secret)}{after}")
        assert redacted.startswith(before) and redacted.endswith(after)
        assert left_of(redacted, before, after).strip("=") == "", name
        assert redact(redacted) == redacted


@seeded
@given(st.text("abcXYZ0189<&/é密", min_size=12, max_size=30), st.integers(0, 6), st.integers(6, 30))
def test_any_six_characters_in_a_row_are_taken_out(secret, start, length):
    for name in ("plain", "url", "html"):
        echo = ECHOES[name](secret[start : start + length])
        assert hiding(secret)(f"({echo})") == ("({{PW}})" if echo == secret else "({{hidden-PW}})")


@seeded
@given(secrets, around, st.integers(0, 6), st.integers(6, 30))
def test_a_placeholder_stands_only_for_the_exact_value(secret, before, start, length):
    for echo in (*ECHOES.values(), str.upper):
        text = before + echo(secret[start : start + length])
        redacted = hiding(secret)(text)
        assert "{{hidden-PW}}" in redacted or redacted.replace("{{PW}}", secret) == text


def test_what_the_user_wrote_stays_unless_it_is_the_whole_secret():
    redact = hiding("Summer2024!x9")
    redact.add_known_text("Log in with Summer2024!x9 and post “Summer2024 sale”")
    assert redact("SUMMER2024 SALE, ?q=Summer2024%20sale") == "SUMMER2024 SALE, ?q=Summer2024%20sale"
    assert redact("Summer2024!x9 Summer2024!x Summer2024…") == "{{PW}} {{hidden-PW}} {{hidden-PW}}…"


def test_the_models_own_text_never_becomes_a_placeholder():
    kept = hiding("Summer2024!x9").keep_as_written(["Summer2024 sale", "Summer2024!x9", "{{PW}}"])
    assert kept == ["Summer2024 sale", "{{hidden-PW}}", "{{PW}}"]


@pytest.mark.parametrize("wanted", ["Hi {{PW}}", "Hi {{hidden-PW}}", "Hi SUMMER2024"])
def test_page_text_is_compared_as_the_flow_holds_it(wanted):
    assert hiding("Summer2024!x9").to_match(wanted, "Hi SUMMER2024") == wanted


@seeded
@given(secrets, st.text("ghijklmnop []():|\n.,", max_size=60))
def test_other_text_is_left_alone(secret, text):
    assert hiding(secret)(text) == text


@pytest.mark.parametrize("echo", ["K7x…", "K7xQ...", "K7xQ2****", "K7XQ29LMZT"])
def test_a_stub_or_another_case(echo):
    assert hiding("K7xQ29lmZt")(echo).strip("….*") == "{{hidden-PW}}"


def test_a_short_secret_spares_element_numbers():
    assert hiding("1234")("[1234] <a> PIN 1234") == "[1234] <a> PIN {{PW}}"


def test_a_word_that_stood_on_the_page_before_is_no_echo():
    redact = hiding("password123", used=False)
    assert redact("Password") == "Password"
    redact.hide("password123", "PW", used=True)
    assert redact("Password: password123, password1") == "Password: {{PW}}, {{hidden-PW}}"


def test_results_are_cleaned_to_any_depth():
    class Order(BaseModel):
        notes: list[dict[str, str]]

    secret = "K7xQ29lmZt"
    result = hiding(secret)(Result("done", secret, Order(notes=[{"a": secret}]), url=f"http://a.test/?p={secret}"))
    assert secret not in json.dumps(result.to_json())
    assert result.output == Order(notes=[{"a": "{{PW}}"}])
