import json

import genai_prices
import pytest

from browseruse.cli.console import Console
from browseruse.core.messages import Usage
from browseruse.core.tool import Arguments, Ending, Outcome, Tool
from browseruse.core.toolbox import Toolbox
from browseruse.guards.limits import Limits
from browseruse.loop.history import History
from browseruse.loop.loop import Loop
from browseruse.models.endpoint import Endpoint
from browseruse.models.prices import Prices
from browseruse.reporting.record_writer import RecordWriter
from tests.models.kit import KEY, TASK, TOOLS, call, clicks, in_turn, model_at
from tests.support.provider import Server

COUNTED = {"prompt_tokens": 1000, "completion_tokens": 100}


def usage_of(usage, **settings):
    with Server(in_turn(clicks(usage=usage))) as server:
        return model_at(server, **settings).complete(TASK, TOOLS).usage


def listed(model, provider, cached=0):
    tokens = genai_prices.Usage(input_tokens=1000, output_tokens=100, cache_read_tokens=cached)
    return float(genai_prices.calc_price(tokens, model, provider_id=provider).total_price)


@pytest.mark.parametrize(
    "cached",
    [{"prompt_tokens_details": {"cached_tokens": 800}}, {"prompt_cache_hit_tokens": 800}, {"cached_tokens": 800}],
)
def test_cached_tokens_are_read_and_cost_less(cached):
    usage = usage_of(COUNTED | cached, model="gpt-6-luna")
    assert usage == Usage(1000, 100, 800, listed("gpt-6-luna", "openai", 800))
    assert 0 < usage.cost < listed("gpt-6-luna", "openai")


@pytest.mark.parametrize(
    "written", [{"prompt_tokens_details": {"cache_write_tokens": 800}}, {"cache_creation_input_tokens": 800}]
)
def test_tokens_that_are_written_to_the_cache_cost_a_quarter_more(written):
    usage = usage_of({"prompt_tokens": 1000} | written, model="gpt-6-luna")
    uncached = usage_of({"prompt_tokens": 1000}, model="gpt-6-luna")
    assert usage.cost == pytest.approx(uncached.cost * (200 + 800 * 1.25) / 1000)
    assert (usage + usage).cache_write_tokens == 1600


def test_cache_writes_cost_the_input_price_where_they_have_none_of_their_own():
    usage = usage_of(COUNTED | {"prompt_tokens_details": {"cache_write_tokens": 800}}, model="gpt-4.1")
    assert usage.cost == pytest.approx(listed("gpt-4.1", "openai"))


def test_a_run_shows_its_cached_share_and_its_record_keeps_the_version_1_keys(tmp_path, capsys):
    reply = clicks({"tool_calls": [call("done", {"answer": "ok"})]}, usage=COUNTED | {"cached_tokens": 800})
    done = Tool("done", "", Arguments, lambda _: Outcome("done", ending=Ending("done")))
    writer = RecordWriter(tmp_path)
    with Server(in_turn(reply)) as server:
        loop = Loop(model_at(server), Toolbox([done]), History("Rules"), Limits(), watchers=[writer, Console()])
        result = loop.run("Finish")
    entries = [json.loads(line) for line in writer.path.read_text().splitlines()]
    expected = {"input_tokens": 1000, "output_tokens": 100, "cached_tokens": 800, "cost": None}
    assert [entry["usage"] for entry in entries if "usage" in entry] == [expected] * 3
    assert result.usage.cached_share == 0.8
    assert "80% of input cached" in capsys.readouterr().err.splitlines()[-1]


def test_an_open_model_has_a_price_at_its_provider_and_none_on_our_own_server():
    prices = Prices("kimi-k3.1-pro", Endpoint("https://api.moonshot.ai/v1", KEY))
    assert prices.cost(Usage(1000, 100, cost=None)) == listed("kimi-k3.1-pro", "moonshotai") > 0
    assert usage_of(COUNTED, model="kimi-k3.1-pro").cost is None


def test_a_model_that_the_list_lacks_has_no_price():
    assert usage_of(COUNTED, model="claude-unheard-of").cost is None


def test_the_users_prices_win_over_the_providers_figure_and_that_over_the_list():
    assert usage_of(COUNTED | {"cost": 0.5}, model="gpt-6-luna").cost == 0.5
    assert usage_of(COUNTED | {"cost": 0.5}, input_price=2, output_price=10).cost == pytest.approx(0.003)


def test_thinking_that_only_the_total_shows_is_output():
    assert usage_of(COUNTED | {"total_tokens": 1400}).output_tokens == 400


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_tokens_are_estimated_when_the_server_counts_none(usage):
    estimate = usage_of(usage)
    assert estimate.input_tokens > 100 and 0 < estimate.output_tokens < 30 and estimate.cost is None
