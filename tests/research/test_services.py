import pytest

from browseruse.core.errors import ActionError, SetupError
from browseruse.research import services
from browseruse.research.services import Hit
from tests.research.servers import article

KEY = "k3y-9f8e7d6c5b4a39281706"
HIT = Hit("Tides & moons", "https://sea.test/tides", "Twice a day.")
PATHS = {"brave": "/res/v1/web/search", "serpapi": "/search.json"}


def row(url, snippet):
    return {"title": "Tides &amp; moons", url: HIT.url, snippet: "Twice\n a day."}


@pytest.fixture
def service(serve, monkeypatch):
    def service(name, reply):
        server = serve({PATHS.get(name, "/search"): reply})
        monkeypatch.setenv(f"{name.upper()}_URL", server.url)
        if name != "searxng":
            monkeypatch.setenv(f"{name.upper()}_API_KEY", KEY)
        return server

    return service


@pytest.mark.parametrize(
    ("name", "reply", "method", "sent"),
    [
        ("searxng", {"results": [row("url", "content")]}, "GET", {"q": "tides", "format": "json"}),
        ("tavily", {"results": [row("url", "content")]}, "POST", {"query": "tides", "Authorization": f"Bearer {KEY}"}),
        (
            "brave",
            {"web": {"results": [row("url", "description")]}},
            "GET",
            {"q": "tides", "X-Subscription-Token": KEY},
        ),
        ("serper", {"organic": [row("link", "snippet")]}, "POST", {"q": "tides", "X-API-KEY": KEY}),
        ("serpapi", {"organic_results": [row("link", "snippet")]}, "GET", {"q": "tides", "api_key": KEY}),
    ],
)
def test_each_back_end_is_chosen_by_its_variable_and_speaks_its_protocol(service, web, name, reply, method, sent):
    server = service(name, reply)
    assert web(allow=["only.test"]).search("tides") == [HIT]
    [request] = server.requests
    assert request.method == method
    assert sent.items() <= {**request.query, **(request.body or {}), **dict(request.headers.items())}.items()


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("searxng", {"results": [], "unresponsive_engines": []}),
        ("tavily", {"results": []}),
        ("brave", {"type": "search"}),
        ("serper", {"organic": []}),
        ("serpapi", {"search_metadata": {"status": "Success"}, "error": "Google hasn't returned any results."}),
    ],
)
def test_empty_is_no_failure(service, web, told, name, reply):
    service(name, reply)
    assert told(web(), "search", query="tides").startswith("No results")


@pytest.mark.parametrize(
    ("name", "reply", "said"),
    [
        ("searxng", (403, "Forbidden"), "add json to search.formats"),
        ("searxng", (429, "Too Many Requests"), "throttling"),
        ("searxng", {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}, "no answer from its engines"),
        ("searxng", "<html>a home page</html>", "did not answer in JSON"),
        ("tavily", (401, {"detail": {"error": "Unauthorized: missing or invalid API key."}}), "check TAVILY_API_KEY"),
        ("tavily", (429, {"detail": {"error": "Blocked due to excessive requests."}}), "throttling"),
        ("tavily", (432, {"detail": {"error": "This request exceeds your plan's set usage limit."}}), "no credit"),
        ("tavily", (433, {"detail": {"error": "This request exceeds the pay-as-you-go limit."}}), "no credit"),
        ("brave", (422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}), "check BRAVE_API_KEY"),
        ("brave", (429, {"error": {"code": "RATE_LIMITED", "meta": {"quota_limit": 2000}}}), "throttling"),
        ("brave", (429, {"error": {"code": "QUOTA_LIMITED"}}), "no credit"),
        ("serper", (403, {"message": "Unauthorized."}), "check SERPER_API_KEY"),
        ("serper", (400, {"message": "Not enough credits"}), "no credit"),
        ("serpapi", (401, {"error": "Invalid API key."}), "check SERPAPI_API_KEY"),
        ("serpapi", (429, {"error": "Your account has run out of searches."}), "no credit"),
        ("serpapi", (429, {"error": "Hourly throughput exceeded."}), "throttling"),
        ("serpapi", (500, f"failed on /search.json?api_key={KEY}"), "HTTP 500"),
        ("serpapi", {"search_metadata": {"status": "Error"}, "error": f"no luck for {KEY}"}, "failed: no luck"),
    ],
)
def test_failures_are_told_apart_and_never_show_the_key(service, web, told, name, reply, said):
    service(name, reply)
    text = told(web(), "search", query="tides")
    assert text.startswith("error:")
    assert said in text
    assert KEY[4:12] not in text


def test_a_throttled_search_is_tried_once_more(service, web):
    replies = iter([(429, "slow down"), {"results": [row("url", "content"), {"url": "javascript:void(0)"}]}])
    service("searxng", lambda request: next(replies))
    assert web().search("tides") == [HIT]


def test_a_service_that_is_down_is_named(service, web):
    service("tavily", {}).close()
    with pytest.raises(ActionError, match="tavily cannot be reached"):
        web().search("tides")


def test_a_back_end_without_its_key_is_a_set_up_error(web):
    with pytest.raises(SetupError, match="needs BRAVE_API_KEY"):
        web(search="brave")


def test_ddgs_is_the_default(serve, web, monkeypatch):
    from ddgs.engines import ENGINES
    from ddgs.engines.duckduckgo import Duckduckgo

    listing = f'<div class="result__body"><h2>Tides &amp; moons</h2><a href="{HIT.url}">Twice a day.</a></div>'
    server = serve({"/html": lambda request: listing, "/throttled": (202, "")})
    monkeypatch.setitem(ENGINES, "text", {"duckduckgo": Duckduckgo})
    monkeypatch.setattr(Duckduckgo, "search_method", "GET")
    monkeypatch.setattr(Duckduckgo, "search_url", f"{server.url}/html")
    assert web().search("tides") == [HIT]
    monkeypatch.setattr(Duckduckgo, "search_url", f"{server.url}/throttled")
    with pytest.raises(ActionError, match="found nothing or is being throttled"):
        web().search("moons")


def test_jina_reads_a_page_that_robots_allow(serve, web, monkeypatch):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /no"})
    page = {"title": "Tides", "url": f"{site.url}/a", "content": "See [the moon](https://sea.test/moon_(sky)) rise."}
    gone = {"content": "Not found", "warning": "Target URL returned error 404: Not Found"}
    jina = serve({f"/{site.url}/a": {"data": page}, f"/{site.url}/gone": {"data": gone}})
    monkeypatch.setenv("JINA_URL", jina.url)
    monkeypatch.setenv("JINA_API_KEY", KEY)
    reader = web(reader="jina")
    document = reader.fetch(f"{site.url}/a")
    assert (document.plain, document.links) == ("See the moon rise.", [("the moon", "https://sea.test/moon_(sky)")])
    assert jina.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    with pytest.raises(ActionError, match="HTTP 404"):
        reader.fetch(f"{site.url}/gone")
    with pytest.raises(ActionError, match="disallows"):
        reader.fetch(f"{site.url}/no")


def test_a_private_address_is_not_sent_to_hosted_jina(serve, web, monkeypatch):
    site, jina = serve({"/a": article("Our own business.")}), serve({})
    monkeypatch.setattr(services, "JINA_URL", jina.url)
    assert "Our own business." in web(reader="jina").fetch(f"{site.url}/a").text
    assert jina.requests == []
