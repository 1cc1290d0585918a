"""A model's `done` counts only if the site and the user's checks bear it out."""

import pytest

from browseruse import Agent, BrowserUseError, ScriptedModel

DONE = {"tool": "done", "answer": "Saved."}
SAVE = {"tool": "click", "on": "Save"}
REFUSE = "who.ariaInvalid = true; out.innerHTML = '<p role=alert class=error>Falsches Passwort</p>'"


@pytest.fixture
def run(page, web):
    def run(on_save, *script, **options):
        html = f"""<input id=who aria-label=Name><button onclick="{on_save}">Save</button><div id=out></div>
          <button onclick="this.remove()">Close</button>"""
        return Agent(page, model=ScriptedModel([*script, DONE, DONE, DONE])).run("Save", web.add("/", html), **options)

    return run


def test_a_write_that_got_an_error_is_not_made_good_by_the_pages_word(run):
    result = run("fetch('/api?status=500', {method: 'POST'}); out.innerText = 'Saved'", SAVE, expect="Saved")
    assert result.steps[0].acts[0].outcome.text.startswith("error: ")
    assert (result.status, result.reason) == ("failed", "the last submission was refused: POST /api gave HTTP 500")


def test_closing_something_does_not_make_up_for_a_refusal(run):
    assert run(REFUSE, SAVE, {"tool": "click", "on": "Close"}).status == "failed"


def test_a_corrected_submission_does(run):
    on_save = "fetch('/api?status=' + (who.value ? 200 : 422), {method: 'POST'})"
    assert run(on_save, SAVE, {"tool": "type_text", "on": "Name", "text": "Ada"}, SAVE).status == "done"


def test_the_user_may_expect_the_refusal(run):
    result = run(REFUSE, SAVE, expect="Falsches Passwort")
    assert result.status == "done" and result.flow.steps[0].then.refused


async def later(page):
    return False


@pytest.mark.parametrize(
    ("check", "said"),
    [
        (lambda page: {}["order"], "the check raised KeyError: 'order'"),
        (lambda page: page.get_by_text("Nowhere"), "returned a Locator"),
        (lambda page: page.get_by_text("Nowhere").is_visible, "always true"),
        (lambda page: later(page), "returned a coroutine"),
    ],
    ids=["raises", "locator", "method", "coroutine"],
)
def test_no_check_passes_by_accident(run, check, said):
    result = run("", check=check)
    assert result.status == "failed" and said in result.reason


def test_an_async_check_is_refused(run):
    with pytest.raises(BrowserUseError, match="async function"):
        run("", check=later)
