"""What the `agent` fixture gives, made directly on the shared page."""

import warnings
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import BaseModel

from browseruse import Flow, ScriptedModel
from browseruse.core.errors import SetupError
from browseruse.pytest_plugin import UncheckedFlowWarning
from browseruse.pytest_plugin.agent import RecordingAgent
from browseruse.pytest_plugin.flow_files import FlowFiles
from browseruse.pytest_plugin.outputs import output_from
from tests.flows.kit import DONE, call

PAGE = """<label>Name <input id=n></label><button onclick="out.innerText = 'Hello ' + n.value">Greet</button>
  <p id=out></p><p>Visitors: 1,200</p><p>Total: $14.00</p><a href=/shop>Shop</a>"""
SHOP = "<table><tr><td>Poster<td>$14.00<tr><td>Mug<td>$8.00</table>"
Failed = pytest.fail.Exception


@pytest.fixture
def agent_in(page, web, tmp_path):
    web.add("/", PAGE)
    web.add("/shop", SHOP)

    def agent_in(mode, *script):
        options = {"model": ScriptedModel(script), "action_timeout": 3}
        return RecordingAgent(page, FlowFiles(tmp_path, tmp_path, "test"), mode, web.url, options)

    return agent_in


@pytest.mark.filterwarnings("ignore::browseruse.pytest_plugin.UncheckedFlowWarning")
def test_the_modes(agent_in, web, tmp_path):
    def run(mode, *script):
        agent_in(mode, *script).run("Greet", "/", name="greet")
        return (tmp_path / "greet.yaml").read_text()

    with pytest.raises(Failed, match=r"there is no flow .* --agent-mode=auto"):
        run("replay")
    with pytest.raises(Failed, match="failed: the model gave up"):
        run("auto")
    assert run("auto", call("click", "> Greet"), DONE) == run("auto")
    web.add("/", PAGE.replace(">Greet", ">Wave"))
    with pytest.raises(Failed, match=r'Nearest: button "Wave"(?s:.*)--agent-mode=heal'):
        run("auto")
    assert "Wave" in run("heal", call("click", "Wave"), DONE)
    assert "Wave" not in run("record", call("type_text", "Name", text="x"), DONE)


def test_the_names_of_flow_files_stay_as_they_were_released(tmp_path):
    path = FlowFiles(tmp_path, tmp_path, "test_login").for_task("Log in as {{user}}", [["user"], [], []])
    assert path.name == "test_login.log-in-as-user-34aa58.yaml"


class Totals(BaseModel):
    visitors: int
    total: float


def test_an_output_is_read_afresh_and_a_repeated_task_has_its_own_flow(agent_in, web, tmp_path):
    recording = agent_in("auto", *[call("done", output={"visitors": 1200, "total": 14})] * 2)
    assert [recording.run("Count", output=Totals).output for _ in range(2)] == [Totals(visitors=1200, total=14)] * 2
    assert len(list(tmp_path.glob("test.count-*.yaml"))) == 2
    web.add("/", PAGE.replace("1,200", "3,456").replace("14.00", "1,099.50"))
    assert agent_in("replay").run("Count", "/", output=Totals).output == Totals(visitors=3456, total=1099.5)
    with pytest.raises(Failed, match="a replay could not read visitors"):
        agent_in("record", call("done", output={"visitors": 9, "total": 14})).run("Count", output=Totals)


class Item(BaseModel):
    name: str
    price: Decimal | None


class Basket(BaseModel):
    items: list[Item]
    names: list[str]
    totals: Totals


def test_lists_prices_and_inner_models_are_converted():
    read = {
        "items": [{"name": "007", "price": "1.234,50 €"}, {"name": "Mug", "price": ""}],
        "names": [{"name": "Mug"}],
        "totals_visitors": "12",
        "totals_total": "-$0.50",
    }
    items = [Item(name="007", price="1234.50"), Item(name="Mug", price=None)]
    assert output_from(Basket, read) == Basket(items=items, names=["Mug"], totals=Totals(visitors=12, total=-0.5))
    with pytest.raises(SetupError, match=r"totals\.total: .*'5k'"):
        output_from(Basket, read | {"totals_total": "5k"})


def test_a_check_and_a_report_hold_when_recording_and_when_replaying(agent_in, web):
    def run(*script, check):
        Path("report.html").unlink(missing_ok=True)
        agent_in("auto", *script).run("Open the shop", "/", check=check, report="report.html")
        assert "Open the shop" in Path("report.html").read_text(encoding="utf-8")

    def is_cheap(page):
        return page.get_by_text("$14.00").is_visible()

    with pytest.raises(Failed, match="the check failed"):
        run(call("click", "Shop"), DONE, DONE, DONE, check=lambda page: False)
    run(call("click", "Shop"), DONE, check=is_cheap)
    run(check=is_cheap)
    web.add("/shop", SHOP.replace("14", "99"))
    with pytest.raises(Failed, match="the check failed"):
        run(check=is_cheap)
    with pytest.raises(Failed, match="returned a Locator"):
        run(check=lambda page: page.get_by_text("$14.00"))


def test_a_flow_that_checks_nothing_is_warned_of_in_both_modes(agent_in):
    for script in ([call("click", "Shop"), DONE], []):
        with pytest.warns(UncheckedFlowWarning, match="asks for a check, but its flow holds none"):
            agent_in("auto", *script).run("Verify that the poster costs $14.00", "/")
    with warnings.catch_warnings(action="error"):
        agent_in("auto", call("click", "> Greet"), DONE).run("Greet", "/")


def test_a_fact_becomes_an_assertion_that_follows_its_variables_and_is_never_healed(agent_in, page, web, tmp_path):
    def expect(mode, *passages, item="Poster", price="14.00"):
        page.goto(f"{web.url}/shop")
        script = [call("done", output={"passages": [passage]}) for passage in passages]
        agent_in(mode, *script).expect("The {{item}} costs ${{price}}", variables={"item": item, "price": price})

    with pytest.raises(Failed, match=r"the evidence must hold the number 14\.00"):
        expect("auto", "$14.00", "Poster $15.00", "Poster")
    expect("auto", "Poster | $14.00")
    (file,) = tmp_path.glob("*.yaml")
    assert Flow.load(file).steps[0].expect.text == ["{{item}} | ${{price}}"]
    expect("replay", item="Mug", price="8.00")
    web.add("/shop", SHOP.replace("14", "99").replace("8.00", "14.00"))
    with pytest.raises(Failed, match=r'does not show "Poster \| \$14\.00"'):
        expect("heal", "Poster $99.00")


class Priced(BaseModel):
    name: str
    price: Decimal


class Shop(BaseModel):
    goods: list[Priced]


def test_a_list_with_prices_is_read_afresh(agent_in, web):
    shop = SHOP.replace("<table>", "<table><tr><th>Name<th>Price")
    web.add("/shop", shop)
    read = call("read_list", name="things", columns=["name", "price"], first=["Poster", "$14.00"])
    recorded = agent_in("auto", read, DONE).run("List the goods", "/shop", output=Shop).output
    assert recorded.goods == [Priced(name="Poster", price=14), Priced(name="Mug", price=8)]
    web.add("/shop", shop.replace("8.00", "9.50"))
    assert agent_in("replay").run("List the goods", "/shop", output=Shop).output.goods[1].price == Decimal("9.50")
