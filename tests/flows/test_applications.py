"""Flows on pages with the habits of whole applications: wikis, workbenches and consoles for an API."""

from tests.flows.kit import call


def test_a_nameless_button_at_the_top_of_a_shadow_root(bench):
    bench.serve("""<x-tool id=cut></x-tool><x-tool id=copy></x-tool><script>for (const tool of [cut, copy]) {
        tool.attachShadow({mode: "open"}).innerHTML = `<button><i title=${tool.id}>+</i></button>`;
        tool.onclick = () => log(tool.id) }</script>""")
    bench.record([call("click", "copy")])
    bench.agree(["copy"])


def test_saving_a_page_that_the_query_names_is_no_search(bench):
    bench.serve("""<a href="/wiki?id=maps&do=edit">Edit</a>""")
    bench.serve(
        """<script>document.write(location.search.includes("edit")
        ? `<form><input type=hidden name=id value=maps><textarea aria-label=Text></textarea><button>Save</button>`
        : "<p>Page saved")</script>""",
        "/wiki",
    )
    script = [call("click", "Edit"), call("type_text", "Text", text="All about maps"), call("click", "Save")]
    bench.record(script, "Write about {{page}}", variables={"page": "maps"})
    assert bench.flow.steps[-1].then.text == ["Page saved"]


def test_what_a_dialog_covers_is_not_its_message(bench):
    bench.serve("""<select aria-label=Kind><option>Code</select><button onclick="box.showModal()">Save</button>
        <dialog id=box><button>Rename</button></dialog>""")
    bench.record([call("click", "Save")])
    assert bench.flow.steps[0].then.text == []


def test_a_short_id_is_read_afresh_though_a_sample_has_one_too(bench):
    html = """<h2>Answer</h2><pre>{\n"id": %s,\n"size": 3\n}</pre><h2>Sample</h2><pre>{\n"id": 0,\n"size": 0\n}</pre>
        <input aria-label=id id=one><input aria-label=Copies id=two>
        <button onclick="log(one.value + ' ' + two.value)">Go</button>"""
    bench.serve(html % 7)
    bench.record([call("type_text", "> id", text="7"), call("type_text", "Copies", text="3"), call("click", "Go")])
    bench.serve((html % 8).replace('"size": 3', '"size": 4'))
    bench.agree(["8 3"])


def test_twins_are_told_apart_by_words_that_only_one_has_near(bench):
    def panel(name, more):
        return f"""<div><p>Parameters</p><p>{name}</p><button onclick="log('{name}')">Execute</button>{more}</div>"""

    bench.serve(panel("add", f"<p>{'An answer. ' * 90}</p>") + panel("change", ""))
    bench.record([call("click", r"\[1\]")])
    bench.serve(panel("add", "") + panel("change", ""))
    bench.agree(["change"])
