import re
from pathlib import Path

import pytest

from browseruse.chat import Chat, ask
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.models.scripted import ScriptedModel

DOCS = Path("/usr/share/doc/python3.11/html")
WEIGHT = "The press weighs 480 kilograms"
TOOL_NAMES = ["search", "fetch_url", "answer", "read_more"]
SEARCH = {"tool": "search", "query": "press weight"}


def fetch(url):
    return {"tool": "fetch_url", "url": url}


def answer(text, *citations, **more):
    return {"tool": "answer", "text": text, "citations": [{"url": u, "quote": q} for u, q in citations], **more}


def run(steps, question="How much does the press weigh?", **options):
    model = ScriptedModel(steps)
    return ask(question, model=model, allow=["127.0.0.1"], **options), model


@pytest.fixture
def press(practice):
    return f"{practice.url}/articles/printing"


@pytest.mark.skipif(not DOCS.is_dir(), reason="needs Python's manual: apt-get install python3.11-doc")
def test_checked_citations_from_pythons_manual(serve, monkeypatch):
    paths = ["/library/functools.html", "/library/stdtypes.html"]
    site = serve({path: (DOCS / path[1:]).read_bytes() for path in paths})
    site.routes["/search"] = {"results": [{"title": path, "url": site.url + path} for path in paths]}
    monkeypatch.setenv("SEARXNG_URL", site.url)

    def quote_what_is_shown(view):
        lru = re.search(r"leaving the maxsize at its default value of \d+", view)[0]
        digits = re.search(r"The default limit is \d+ digits", view)[0]
        return answer("128 [1] and 4300 [2].", (site.url + paths[0], lru), (site.url + paths[1], digits))

    result, _ = run(
        [SEARCH, lambda view: [fetch(url) for url in re.findall(r"http://\S+", view)], quote_what_is_shown],
        "What is lru_cache's default maxsize, and the default limit on digits in integer string conversion?",
    )
    assert result.status == "done"
    assert [(c.quote[-10:], c.verified) for c in result.citations] == [("lue of 128", True), ("300 digits", True)]


def test_an_answer_has_numbered_sources(press):
    result, model = run([SEARCH, fetch(press), answer("480 kg [1].", (press, WEIGHT))])
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == TOOL_NAMES
    assert result.markdown() == f"480 kg [1].\n\nSources:\n\n1. <{press}> “{WEIGHT}”"
    assert result.to_json()["citations"] == [{"url": press, "quote": WEIGHT, "verified": True, "problem": ""}]


def test_inventions_go_back_to_the_model(practice, press):
    invented = f"{practice.url}/articles/weights"
    result, model = run(
        [
            [SEARCH, fetch(invented)],
            answer("480 kg [1], [2].", (invented, WEIGHT), (press, WEIGHT)),
            fetch(press),
            answer("500 kg [1], [2].", (press, "The press weighs 500 kilograms")),
            answer("480 kg [1].", (press, WEIGHT)),
        ]
    )
    assert WEIGHT in model.views[1]  # in a snippet, which is not enough
    assert f"error: {invented} came from no search" in model.views[1]
    assert "[1]: this URL was not fetched; [2]: this URL was not fetched" in model.views[2]
    assert "[1]: the quote is not in the text of this URL; [2] has no source" in model.views[4]
    assert (result.status, result.answer) == ("done", "480 kg [1].")


@pytest.mark.parametrize(("max_steps", "taken"), [(None, 5), (3, 3)])
def test_what_stays_unverified_is_marked(press, max_steps, taken):
    stubborn = answer("Heavy [1] and red [2].", (press, WEIGHT), (press, "The press is red"))
    result, _ = run([SEARCH, fetch(press), *[stubborn] * 5], max_steps=max_steps)
    assert (result.status, len(result.steps)) == ("failed", taken)
    assert [citation.verified for citation in result.citations] == [True, False]
    assert "“The press is red” **(unverified: the quote is not in" in result.markdown()


def test_an_answer_from_memory_is_not_done(practice):
    result, model = run([answer("About a tonne.")] * 3)
    assert "cites no source" in model.views[1]
    assert (result.status, result.markdown()) == (
        "failed",
        "About a tonne.\n\n**Unverified:** the answer cites no source.",
    )


def test_the_model_may_give_up(practice):
    result, _ = run([SEARCH, answer("The pages do not say.", success=False)])
    assert (result.status, result.reason) == ("failed", "the answer was not found")


def test_a_failed_search_is_said_whatever_the_model_says(serve, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", serve({"/search": (429, "")}).url)
    result, _ = run([SEARCH, answer("About a tonne.")])
    assert result.status == "failed"
    assert "The search failed: searxng is throttling" in result.answer


def test_eight_steps_and_the_caps(practice):
    searches = [{"tool": "search", "query": f"press {n}"} for n in range(20)]
    result, _ = run([answer("Heavy [1].", (practice.url, WEIGHT)), *searches])
    assert (result.status, result.reason) == ("stopped", "reached the limit of 8 steps")
    assert (result.answer, result.citations[0].verified) == ("Heavy [1].", False)
    assert run(searches, settings=Settings(max_tokens=50))[0].reason == "reached the limit of 50 tokens"


def test_a_chat_remembers_turns_and_sources(press):
    model = ScriptedModel(
        [fetch(press), answer("480 kg [1].", (press, WEIGHT)), answer("1927 [1].", (press, "press built in 1927"))]
    )
    with Chat(model=model, allow="127.0.0.1", max_steps=2) as chat:
        first, second = chat.ask(f"How heavy is the press at {press}?"), chat.ask("And how old?")
    assert (first.status, second.status, len(second.steps)) == ("done", "done", 1)
    earlier = model.requests[1]["messages"][:4]
    assert model.requests[2]["messages"][:4] == earlier


@pytest.mark.parametrize("model", [None, "local"])
def test_the_built_in_model_is_not_asked(model):
    with pytest.raises(SetupError, match="cannot do research or extraction: set OPENAI_API_KEY"):
        ask("Why?", model=model, settings=Settings())
