"""What a client may choose of a flow that is served as a tool."""

from functools import partial
from pathlib import Path

import pytest

from browseruse.actions.session import Session
from browseruse.core.errors import SetupError
from browseruse.core.messages import ToolCall
from browseruse.core.toolbox import Toolbox
from browseruse.flows.replay import replay
from browseruse.mcp.flow_tools import FlowTools

UPLOAD = """url: {url}
variables: {{file: cv.txt}}
steps:
  - upload_file: {{label: CV}}
    path: "{{{{file}}}}"
"""


def tools_for(flows, replay=replay, **options):
    for name, text in flows.items():
        Path(name).write_text(text, encoding="utf-8")
    return FlowTools(Path(), Session(**options), replay, {}).tools(taken_names=["click"])


def arguments_of(tool):
    return list(tool.schema()["function"]["parameters"]["properties"])


def test_every_file_gets_a_name_of_its_own():
    flows = dict.fromkeys(["a.yaml", "a.yml", "click.yaml", "登录.yaml", "订单.yaml"], "steps: [go_back]")
    assert [tool.name for tool in tools_for(flows)] == ["a", "flow_a", "flow_click", "flow", "flow_2"]


def test_a_client_chooses_a_path_but_not_a_site():
    flow = 'url: "https://{{shop}}.test/{{item}}"\nvariables: {shop: a, item: null, unused: b}\nsteps: [go_back]'
    [tool] = tools_for({"open.yaml": flow})
    assert arguments_of(tool) == ["item"]
    assert tool.schema()["function"]["parameters"]["required"] == ["item"]
    with pytest.raises(SetupError, match="give --var shop=VALUE"):
        tools_for({"open.yaml": flow.replace("shop: a", "shop: null")})


def test_a_client_uploads_only_a_file_that_the_user_gave(page, web):
    for name in ("cv.txt", "new.txt", "private.txt"):
        Path(name).write_text(name)
    flows = {"apply.yaml": UPLOAD.format(url=web.add("/", "<input type=file aria-label=CV>"))}
    assert arguments_of(tools_for(flows)[0]) == []

    toolbox = Toolbox(tools_for(flows, partial(replay, page=page), files=["new.txt"]))
    assert "only these files" in toolbox.call(ToolCall("apply", {"file": "private.txt"})).outcome.text
    assert toolbox.call(ToolCall("apply", {"file": "new.txt"})).outcome.text == "done"
    assert page.evaluate("document.querySelector('input').files[0].name") == "new.txt"


def test_a_failure_after_a_submission_warns_against_calling_again(page, web):
    url = web.add("/", "<button onclick=\"fetch('/', {method: 'POST'}); this.after(' Sent')\">Send</button>")
    flow = f"url: {url}\nsteps:\n  - click: {{label: Send}}\n  - click: {{label: Missing}}"
    toolbox = Toolbox(tools_for({"send.yaml": flow}, partial(replay, page=page, timeout=0.5)))
    outcome = toolbox.call(ToolCall("send", {})).outcome
    assert not outcome.ok
    assert "check the site before you call this again" in outcome.text


def test_a_flow_that_changed_since_it_was_listed_is_not_run():
    toolbox = Toolbox(tools_for({"back.yaml": "steps: [go_back]"}))
    Path("back.yaml").write_text("steps: [go_back, go_back]")
    assert "restart the server" in toolbox.call(ToolCall("back", {})).outcome.text


@pytest.mark.parametrize(
    ("flows", "said"), [({}, "has no flows"), ({"notes.yaml": "a: b"}, "notes.yaml is not a flow")]
)
def test_a_folder_that_cannot_be_served_is_refused(flows, said):
    with pytest.raises(SetupError, match=said):
        tools_for(flows)
