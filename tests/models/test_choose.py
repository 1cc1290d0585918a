import subprocess
import sys

import pytest

from browseruse.core.errors import ContextOverflow, ModelError, SetupError
from browseruse.core.settings import Settings
from browseruse.models import local
from browseruse.models.base import HasFallback
from browseruse.models.choose import choose_model
from browseruse.models.scripted import ScriptedModel
from tests.models.kit import KEY, TASK, TOOLS, clicks, converse, in_turn, model_at
from tests.support.provider import Server, error


@pytest.fixture
def local_specs(monkeypatch):
    specs = []
    monkeypatch.setattr(local, "local_model", lambda spec, notify: specs.append(spec) or ScriptedModel([]))
    return specs


def test_with_nothing_set_the_built_in_model_is_announced(local_specs):
    notices = []
    choose_model(Settings(), notices.append)
    assert local_specs == [None]
    assert len(notices) == 1 and "weak starter" in notices[0] and "OPENAI_API_KEY" in notices[0]


def test_models_on_this_machine_are_chosen_by_name_whatever_key_is_set(local_specs):
    for name in ("local", r"local:C:\models\a.gguf"):
        choose_model(Settings(model=name, api_key=KEY), pytest.fail)
    assert local_specs == [None, r"C:\models\a.gguf"]
    assert choose_model(Settings(model="manual", api_key=KEY)).name == "manual"


@pytest.mark.parametrize(("url", "name"), [(None, "gpt-6-luna"), ("https://api.deepseek.com/", "deepseek-flash")])
def test_a_known_provider_has_a_default_model(url, name):
    assert choose_model(Settings(api_key=KEY, base_url=url, input_price=1, output_price=1)).name == name


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"base_url": "http://localhost:11434/v1"}, "set BROWSERUSE_MODEL"),
        ({"model": "gpt-6-luna"}, "needs a key: set OPENAI_API_KEY"),
        ({"model": "m", "base_url": "localhost:11434"}, "OPENAI_BASE_URL is not a web address"),
        ({"model": "m", "base_url": "http://localhost:port/v1"}, "OPENAI_BASE_URL is not a web address"),
        ({"model": "m", "api_key": "“sk-1”"}, "OPENAI_API_KEY holds a character"),
        ({"model": "m", "api_key": KEY, "input_price": 1}, "BROWSERUSE_OUTPUT_PRICE"),
        ({"model": "manual", "api_key": KEY, "fallback_base_url": "https://api.z.ai"}, "BROWSERUSE_FALLBACK_API_KEY"),
    ],
)
def test_a_faulty_set_up_names_the_setting(settings, advice):
    with pytest.raises(SetupError, match=advice):
        choose_model(Settings(**settings))


def test_a_pasted_address_and_key_are_tidied():
    with Server(in_turn(clicks())) as server:
        converse(model_at(server, base_url=f" {server.url}/chat/completions/", api_key=f"{KEY}\n"), 1)
    assert (server.paths, server.headers[0]["Authorization"]) == (["/v1/chat/completions"], f"Bearer {KEY}")


def test_an_azure_deployments_address_keeps_its_api_version():
    path = "/openai/deployments/m/chat/completions?api-version=2024-10-21"
    with Server(in_turn(clicks())) as server:
        converse(model_at(server, base_url=server.url.removesuffix("/v1") + path), 1)
    assert (server.paths, server.headers[0]["api-key"]) == ([path], KEY)


def test_a_keyless_server_is_asked_without_loading_prices():
    code = """if True:
        import sys
        from browseruse.models.choose import choose_model
        from browseruse.core.settings import Settings
        assert "openai" not in sys.modules
        reply = choose_model(Settings(base_url=sys.argv[1], model="qwen3:8b")).complete([], [])
        print(reply.calls[0].name, reply.usage.cost, "genai_prices" in sys.modules)
    """
    with Server(in_turn(clicks())) as server:
        run = subprocess.run([sys.executable, "-c", code, server.url], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("click None False\n", "")


def test_a_fallback_takes_over_from_a_model_that_is_down_and_stays():
    notices = []
    with Server(lambda path, body: clicks() if body["model"] == "n" else error(503, "Busy")) as server:
        model = model_at(server, notices.append, fallback_model="n", model_options={"seed": 1})
        assert model.name == "m" and isinstance(model, HasFallback)
        converse(model, 2)
    assert [(body["model"], "seed" in body) for body in server.requests] == [("m", True)] * 2 + [("n", False)] * 2
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert model.name == "n" and not model.hand_over()
    assert notices[-1].startswith("n takes over") and "Busy" in notices[-1]


def test_a_local_model_that_is_stuck_calls_on_a_hosted_one(local_specs):
    with Server(in_turn(clicks())) as server:
        model, history = model_at(server, model="local", fallback_model="n"), list(TASK)
        converse(model, 1, history)
        assert not server.requests and model.hand_over()
        assert converse(model, 1, history)[0].calls[0].name == "click"


@pytest.mark.parametrize(("own_key", "sent"), [(None, "none"), ("sk-other", "sk-other")])
def test_the_first_key_never_reaches_another_endpoint(own_key, sent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    with Server(in_turn(None)) as first, Server(in_turn(clicks())) as second:
        converse(model_at(first, fallback_model="n", fallback_base_url=second.url, fallback_api_key=own_key), 1)
    assert second.headers[0]["Authorization"] == f"Bearer {sent}"
    assert KEY not in str(second.headers[0])


@pytest.mark.parametrize(
    ("refusal", "kind"), [(error(401, "Bad key"), ModelError), (error(400, "prompt is too long"), ContextOverflow)]
)
def test_a_fallback_hides_neither_a_bad_key_nor_an_overflow(refusal, kind):
    with Server(in_turn(refusal)) as server, pytest.raises(kind):
        model_at(server, fallback_model="n").complete(TASK, TOOLS)
    assert len(server.requests) == 1


def test_a_fallback_names_its_own_settings():
    with Server(in_turn(None)) as first, Server(in_turn(error(401, "Bad key"))) as second:
        model = model_at(first, fallback_model="n", fallback_base_url=second.url)
        with pytest.raises(ModelError, match=r"BROWSERUSE_FALLBACK_API_KEY.*BROWSERUSE_FALLBACK_BASE_URL"):
            model.complete(TASK, TOOLS)
