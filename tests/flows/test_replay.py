"""A replay follows a site through a redesign, and stops where it would have to guess."""

import pytest

from browseruse import Agent, ScriptedModel
from browseruse.core.errors import SetupError
from tests.flows.kit import DONE, call

BROKEN = {"timeout": 0.3}


def table(*names):
    rows = "".join(
        f"<tr><td>{name}<td>staff<td><button id=d{n} class=red onclick=\"log('{name}'); closest('tr').remove()\">Delete"
        for n, name in enumerate(names)
    )
    return f"<p>Signed in as <b>Eve</b></p><table>{rows}</table>"


def cards(*names):
    return "".join(
        f"<div class=card><div><h3><span>{name}</span></h3></div><div><div><button class=x9 "
        f"onclick=\"log('{name}'); closest('.card').remove()\"><span>DELETE</span></button></div></div></div>"
        for name in names
    )


@pytest.fixture
def deleting(bench):
    bench.serve(table("Ada", "Bob", "Cy"))
    bench.record([call("click", "Delete", after="^Bob")], "Delete {{who}}", variables={"who": "Bob"})
    return bench


def test_a_row_is_found_by_its_value_through_new_ids_classes_order_and_wrappers(deleting):
    assert "click: {role: button, label: Delete, row: '{{who}}'}" in deleting.path.read_text()
    deleting.serve(table("Cy Young", "Bob", "Cy"))
    deleting.agree(["Cy"], variables={"who": "Cy"})
    deleting.serve(cards("Bobby", "Cy", "Ada", "Bob"))
    deleting.agree(["Bob"])


@pytest.mark.parametrize(
    ("html", "who", "said"),
    [
        (table("Ada", "Bobby"), "Bob", 'not on the page. Nearest: button "Delete" in the row "Bobby'),
        (table("Ada"), "Eve", "not on the page"),
        (table("Bob", "Ada", "Bob"), "Bob", "2 elements match"),
        (table("Bob").replace(">Delete", ">Delete all"), "Bob", 'Nearest: button "Delete all"'),
    ],
    ids=["missing", "named elsewhere", "ambiguous", "renamed"],
)
def test_nothing_is_guessed(deleting, html, who, said):
    deleting.serve(html)
    result = deleting.replay(variables={"who": who}, **BROKEN)
    assert (result.status, result.exit_code, result.failed_step, result.performed) == ("failed", 1, 1, 0)
    assert result.reason.startswith(f'step 1 of 1, click button "Delete" in the row "{who}": ')
    assert said in result.reason
    assert deleting.seen == []
    with pytest.raises(Exception, match=r"Timeout|strict mode"):
        deleting.run_export(variables={"who": who}, timeout=1.5)
    assert deleting.seen == []


def test_a_click_that_does_nothing_fails_and_is_not_repeated(deleting):
    deleting.serve(table("Bob").replace("closest('tr').remove()", ""))
    assert '"Bob" is still on the page' in deleting.replay(**BROKEN).reason
    assert deleting.seen == ["Bob"]
    with pytest.raises(AssertionError):
        deleting.run_export(timeout=1.5)


@pytest.mark.parametrize("wrapper", ["fieldset", "span"])
def test_twins_are_told_apart_by_their_section(bench, wrapper):
    def serve(*sections):
        part = "<{0}><h2>{1}</h2><label>Street <input onchange=\"log('{1}')\"></label></{0}>"
        html = "".join(part.format(wrapper, section) for section in sections)
        bench.serve(html.replace("<span>", "").replace("</span>", ""))

    serve("Billing", "Shipping")
    bench.record([call("type_text", "Street", after="^# Shipping", text="High St", submit=True)])
    bench.agree(["Shipping"])
    serve("Shipping", "Billing")
    bench.replays()
    assert bench.seen == ["Shipping"]


def test_links_to_one_address_are_as_good_as_each_other(bench):
    bench.serve("Our help<script>log('help')</script>", "/help")
    bench.serve("<a href=/help>Help</a> <a href=/help>Help</a>")
    bench.record([call("click", "Help")])
    bench.agree(["help"])


def test_a_server_error_fails_though_the_address_is_right(bench):
    bench.serve("Orders", "/orders")
    bench.serve("<a href=/orders>Orders</a>")
    bench.record([call("click", "Orders")])
    bench.serve("<a href=/orders?status=500>Orders</a>")
    assert "HTTP 500" in bench.replay().reason
    with pytest.raises(AssertionError, match="HTTP 500"):
        bench.run_export()


def test_a_flow_written_in_few_words_waits_for_late_targets_and_skips_optional_ones(bench):
    bench.serve("""<h1>Send</h1><label>Zip code <input id=zip></label>
      <input type=checkbox id=c checked><label for=c>Terms</label>
      <button id=b disabled onclick="log(zip.value + c.checked); out.innerText = 'Sent'">Send</button><p id=out></p>
      <script>setTimeout(() => b.disabled = false, 2000)</script>""")
    bench.write("""
steps:
- {click: Accept cookies, optional: true, timeout: 0.1}
- type_text: zip code
  text: {{zip}}
- {click: Terms, then: {checked: true}}
- {click: Send, then: Sent}
""")
    bench.agree(["007true"], variables={"zip": "007"})
    with pytest.raises(SetupError, match="needs a value for zip"):
        bench.replay()
    with pytest.raises(SetupError, match="no variable zap; it has zip"):
        bench.replay(variables={"zap": "1"})


def test_only_actions_that_worked_are_kept_and_a_failed_run_is_not_saved(page, web, tmp_path):
    url = web.add("/", "<button disabled>Pay</button><button>Look</button>")
    script = [call("click", "Pay"), call("click", "Look"), DONE | {"success": False}]
    result = Agent(page, model=ScriptedModel(script)).run("Pay", url)
    assert [str(step) for step in result.flow.steps] == ['click button "Look"']
    with pytest.raises(SetupError, match="the run is failed"):
        result.save("flow.yaml")
    assert not (tmp_path / "flow.yaml").exists()


def test_a_target_far_down_a_large_page(bench):
    bench.serve(table(*(f"User {n}" for n in range(600))))
    script = [call("extract_text", query="User 400"), call("click", "Delete", after="User 400 ")]
    bench.record(script, "Delete {{who}}", variables={"who": "User 400"})
    bench.agree(["User 555"], variables={"who": "User 555"})


def test_a_value_goes_into_addresses_only_where_it_was_meant(page, web):
    def addresses(start, goto):
        script = [call("goto", url=goto), DONE]
        result = Agent(page, model=ScriptedModel(script)).run("Go", web.url + start, variables={"user": "admin"})
        return result.flow.url.removeprefix(web.url), result.flow.steps[0].goto

    assert addresses("/admin/", "/admin/users/admin") == ("/admin/", "/admin/users/{{user}}")
    assert addresses("/?as={{user}}", "?q=admin") == ("/?as={{user}}", "/?q={{user}}")
    assert f"{web.url}/?as=admin" in web.visits
