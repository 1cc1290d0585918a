"""On a large page, only the places that may hold a label are read, and no twin is missed."""

from browseruse import Agent, Flow, ScriptedModel, Session, replay

FILLER = "".join(f"<p style='height: 100px'>Parcel {n} <a href=/parcel/{n}>Track {n}</a></p>" for n in range(12))
TWINS = [
    "<button>save</button>",
    "<button><u>S</u>a&shy;ve</button>",
    "<button aria-label=Save>x</button>",
    "<input type=submit value=Save>",
    "<button title=Save></button>",
    "<style>.icon::before { content: 'Save' }</style><button class=icon></button>",
    "<button aria-labelledby=name>x</button>",
    "<input id=far>",
    "<div>Save <input></div>",
    "<div><template shadowrootmode=open><button>Save</button></template></div>",
    "<div><template shadowrootmode=closed><button>Save</button></template></div>",
    "<iframe srcdoc='<button>Save</button>'></iframe>",
    "<table><tr><th>Row<th>Save<tr style='height: 900px'><td>a<td>b<tr><td>c<td><input type=checkbox></table>",
]


def test_a_search_finds_each_kind_of_twin_and_skips_the_rest(visit):
    names = "<span id=name hidden>Save</span><label for=far>Save</label>"
    session = visit(names + FILLER * 2 + FILLER.join([*TWINS, "<button>Save draft</button>"]))

    def named_save(snapshot):
        return [each.index for each in snapshot.elements.values() if each.label.lower().replace("\xad", "") == "save"]

    searched = session.peek(words=["Save"])
    whole = session.peek(whole=True)
    assert named_save(searched) == named_save(whole) and len(named_save(whole)) == len(TWINS)
    assert len(searched.elements) < len(whole.elements) * 0.75


def test_a_far_twin_is_recorded_and_refused(page, web):
    button = "<h2>{}</h2><button onclick=\"this.after('Saved')\">Save</button>"
    url = web.add("/", button.format("Profile") + FILLER * 15)
    model = ScriptedModel([{"tool": "click", "on": "Save"}, {"tool": "done"}] * 2)
    alone = Agent(page, model=model).run("Save", url).flow
    assert replay(alone, page=page, url=url).status == "done"

    web.add("/", button.format("Profile") + FILLER * 15 + button.format("Billing"))
    assert "2 elements match" in replay(alone, page=page, url=url, timeout=0.1).reason
    with_twin = Agent(page, model=model).run("Save", url).flow
    assert "Profile" in with_twin.to_yaml()
    assert replay(with_twin, page=page, url=url).status == "done"


def test_rows_radios_and_variable_labels_need_no_reading_of_the_whole_page(page, web, monkeypatch):
    def orders(*numbers):
        row = (
            "<tr><td><a href=/order>Order {0}</a><td><button onclick=\"send({0}); this.after('Sent')\">Refund</button>"
        )
        return (
            "<script>const send = (body) => fetch('/', {method: 'POST', body})</script>"
            "<form onsubmit='send(this.speed.value); return false'><label><input type=radio name=speed value=slow>Slow"
            "</label><label><input type=radio name=speed value=fast>Fast</label><button>Save</button></form>"
            f"<table>{''.join(map(row.format, numbers))}</table>"
        )

    whole_readings = []
    peek = Session.peek

    def counting_peek(session, whole=False, words=()):
        whole_readings.append(whole)
        return peek(session, whole, words)

    monkeypatch.setattr(Session, "peek", counting_peek)
    url = web.add("/", orders(*range(1000, 2100)))
    web.add("/order", "<h1>An order</h1>")
    calls = [{"on": "Fast"}, {"on": "Save"}, {"on": "Refund", "after": "Order 1007 "}, {"on": "Order 1007 "}]
    model = ScriptedModel([*({"tool": "click", **call} for call in calls), {"tool": "done"}])
    variables = {"speed": "Fast", "order": "1007"}
    flow = Agent(page, model=model).run("Ship {{speed}}. Refund and open {{order}}", url, variables=variables).flow
    assert replay(flow, page=page, url=url, variables={"speed": "Slow", "order": "1035"}).status == "done"
    assert replay(flow, page=page, url=url, variables={"order": "2050"}).status == "done"
    assert web.posts == ["fast", "1007", "slow", "1035", "fast", "2050"] and not any(whole_readings)

    web.add("/", orders(*range(1000, 2100), 1007))
    assert "2 elements match" in replay(flow, page=page, url=url, timeout=0.1).reason


def test_a_far_twin_is_found_by_the_title_of_its_card_or_panel(page, web):
    gap = "<div style='height: 900px'></div>"
    card = f"<div><b>Ada</b>{gap}<button>Delete</button></div>"
    panel = f"<details open><summary>Ada</summary>{FILLER * 6}<button>Delete</button></details>"
    url = web.add("/", FILLER * 15 + card + FILLER * 15 + panel + FILLER)
    flow = Flow.model_validate({"steps": [{"click": {"label": "Delete", "row": "Ada"}}]})
    assert "2 elements match" in replay(flow, page=page, url=url, timeout=0.1).reason
