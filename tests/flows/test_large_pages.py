"""On a large page, only the places that may hold a label are read, and no twin is missed."""

from browseruse import Agent, ScriptedModel, replay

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
