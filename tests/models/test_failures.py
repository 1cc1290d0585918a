import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from browseruse.core.errors import ContextOverflow, ModelError
from browseruse.core.settings import Settings
from browseruse.models import hosted
from browseruse.models.choose import choose_model
from tests.models.kit import KEY, TASK, TOOLS, clicks, in_turn, made, model_at
from tests.support.provider import Server, completion, error

CLICK = [("click", {"index": 3})]
QWEN_LINK = "For details, see: https://www.alibabacloud.com/help/en/model-studio/error-code#token-limit"
BAD_CALL = error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="<function=cli")


@pytest.mark.parametrize(
    "failure",
    [
        error(429, "Rate limit reached", code="rate_limit_exceeded"),
        error(500, "The server had an error"),
        error(529, "Overloaded"),
        BAD_CALL,
        (502, b"<html>Bad gateway</html>"),
        (200, {"error": {"code": 502, "message": "Provider returned error"}}),
        (200, {"choices": [{"error": {"code": 502, "message": "broke off"}, "message": {"content": ""}}]}),
        (200, {"choices": []}),
        (200, b"<html>Sign in to the network</html>"),
        (200, b"\n\n"),
        (*error(402, "Too many requests in flight for your balance"), {"Retry-After": "0"}),
        None,
    ],
)
def test_what_passes_is_retried(failure):
    notices = []
    with Server(in_turn(failure, failure, clicks())) as server:
        assert made(model_at(server, notices.append).complete(TASK, TOOLS)) == CLICK
    assert len(server.requests) == 3 and len(notices) == 2


@pytest.mark.parametrize(
    ("refusal", "named"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the key: set OPENAI_API_KEY"),
        ((400, [{"error": {"code": 400, "message": "API key not valid."}}]), "refused the key: set OPENAI_API_KEY"),
        ((200, {"error": {"code": 401, "message": "No auth credentials"}}), "refused the key: set OPENAI_API_KEY"),
        (error(404, "The model `m` does not exist", code="model_not_found"), "check BROWSERUSE_MODEL"),
        (error(404, "No such deployment", code="DeploymentNotFound"), "check BROWSERUSE_MODEL"),
        (error(400, "Model Not Exist"), "does not serve m: check BROWSERUSE_MODEL"),
        (error(429, "You exceeded your quota", type="insufficient_quota"), "no credit .* OPENAI_API_KEY"),
        (error(429, f"Free allocated quota exceeded. {QWEN_LINK}", code="insufficient_quota"), "no credit"),
        (error(429, "Suspended", type="exceeded_current_quota_error"), "no credit"),
        (error(429, "余额不足", code="1113"), "no credit"),
        (error(402, "Insufficient Balance"), "no credit"),
        (error(400, "The response was filtered", code="content_filter"), "refused the request"),
        (error(500, "tools param requires --jinja flag"), "refused the request"),
    ],
)
def test_what_will_not_pass_stops_at_once(refusal, named):
    with Server(in_turn(refusal)) as server, pytest.raises(ModelError, match=named) as stop:
        model_at(server).complete(TASK, TOOLS)
    body = refusal[1][0] if isinstance(refusal[1], list) else refusal[1]
    assert body["error"]["message"].replace(KEY, "[key]") in str(stop.value)
    assert KEY not in str(stop.value) and "\n" not in str(stop.value)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Too long", code="context_length_exceeded"),
        error(400, "This model's maximum context length is 4096 tokens. Lower max_tokens."),
        error(400, "Your input exceeds the context window of this model"),
        error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, [{"error": {"message": "The input token count (9) exceeds the maximum"}}]),
        error(400, "Range of input length should be [1, 30720]"),
        error(400, "Your request exceeded model token limit: 8192"),
        error(400, "Prompt 超长", code="1261"),
        error(400, "the request exceeds the available context size"),
        (400, {"error": "The number of tokens to keep is greater than the context length"}),
        (400, {"code": "invalid-argument", "error": "This model's maximum prompt length is 131072"}),
        (413, b"Payload Too Large"),
    ],
)
def test_an_overflow_is_told_apart(refusal):
    with Server(in_turn(refusal)) as server, pytest.raises(ContextOverflow):
        model_at(server, model_options={"max_tokens": 9}).complete(TASK, TOOLS)
    assert len(server.requests) == 1


def test_a_filtered_reply_is_an_error():
    with Server(in_turn(completion({}, "content_filter"))) as server, pytest.raises(ModelError, match="content filter"):
        model_at(server).complete(TASK, TOOLS)


def test_a_model_whose_calls_can_never_be_read_is_blamed():
    with Server(in_turn(BAD_CALL)) as server, pytest.raises(ModelError, match="tool calls that cannot be read"):
        model_at(server).complete(TASK, TOOLS)


def test_retries_end():
    with Server(in_turn(error(503, "Busy"))) as server, pytest.raises(ModelError, match=r"FALLBACK_MODEL.*Busy"):
        model_at(server).complete(TASK, TOOLS)
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    ("failure", "pause"),
    [
        ((*error(429, "Slow down"), {"Retry-After": "7"}), 7),
        ((*error(429, "Slow down"), {"retry-after-ms": "1500"}), 1.5),
        (error(429, "You exceeded your current quota. Please retry in 23.5s."), 23.5),
        (error(429, f"Allocated quota exceeded. {QWEN_LINK}", code="insufficient_quota"), 15),
    ],
)
def test_the_pause_that_a_server_asks_for_is_kept_if_time_allows(failure, pause, monkeypatch):
    pauses = []
    with Server(in_turn(failure, clicks(), failure)) as server:
        model = model_at(server)
        monkeypatch.setattr(hosted.time, "sleep", pauses.append)
        model.complete(TASK, TOOLS)
        with pytest.raises(ModelError, match="HTTP 429"):
            model.complete(TASK, TOOLS, seconds=pause - 0.1)
    assert pauses == [pause]


def test_a_time_out_is_retried():
    over = threading.Event()

    def hang_once(path, body):
        return clicks() if len(server.requests) > 1 else over.wait() and None

    with Server(hang_once) as server:
        model = model_at(server, model_timeout=0.5)
        model.endpoint.client.result()
        assert made(model.complete(TASK, TOOLS)) == CLICK
        over.set()


def test_a_server_that_only_keeps_the_line_alive_does_not_outlast_the_time():
    over = threading.Event()

    def dribble():
        with listener.accept()[0] as line, suppress(OSError):
            line.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while not over.wait(0.02):
                line.sendall(b"\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=dribble, daemon=True).start()
        model = choose_model(Settings(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", model="m"))
        model.endpoint.client.result()
        with pytest.raises(ModelError, match="no answer in"):
            model.complete(TASK, TOOLS, seconds=0.3)
        over.set()


def test_a_server_that_is_not_running():
    with socket.socket() as reserved, pytest.raises(ModelError, match="check OPENAI_BASE_URL, and that the server is"):
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        choose_model(Settings(base_url=url, model="m"), lambda line: None).complete(TASK, TOOLS)


def test_it_can_be_asked_from_other_threads():
    with Server(in_turn(clicks())) as server, ThreadPoolExecutor(4) as pool:
        model = model_at(server)
        assert list(pool.map(lambda _: made(model.complete(TASK, TOOLS)), range(4))) == [CLICK] * 4
