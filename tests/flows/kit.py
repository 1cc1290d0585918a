"""Recording, replaying and exporting on pages that tell the server what was done to them."""

import subprocess
import sys
from pathlib import Path

from browseruse import Agent, Flow, ScriptedModel, replay
from browseruse.flows.export.writer import export

LOG = """<script>function log(text) {
  const request = new XMLHttpRequest(); request.open("POST", "/log", false); request.send(text);
}</script>"""
DONE = {"tool": "done", "answer": "Done."}


def call(tool, on=None, **arguments):
    return {"tool": tool, **({"on": on} if on else {}), **arguments}


def lint(*files):
    rules = ["--isolated", "--no-cache", "--target-version=py311", "--line-length=120"]
    rules += ["--extend-select=E,F,W,I,B,UP,SIM,C4", "--ignore=SIM102"]  # a flow may nest one `if` in another
    ruff = subprocess.run([sys.executable, "-m", "ruff", "check", *rules, *files], capture_output=True, text=True)
    assert ruff.returncode == 0, ruff.stdout


def suite_beside(folder, launch_args):
    """Make `folder` a test suite of its own, with the browser of this one."""
    fixture = f'@pytest.fixture(scope="session")\ndef browser_type_launch_args():\n    return {launch_args!r}\n'
    (folder / "conftest.py").write_text(f"import pytest\n\n{fixture}")


class Bench:
    """Each run starts in a fresh tab, and `seen` is what the page logged during it."""

    path = Path("flow.yaml")

    def __init__(self, context, web):
        self.context, self.web = context, web

    def serve(self, html, path="/"):
        return self.web.add(path, LOG + html)

    def write(self, steps):
        self.path.write_text(f"url: {self.web.url}/\n{steps}", encoding="utf-8")

    @property
    def seen(self):
        return list(self.web.posts)

    @property
    def flow(self):
        return Flow.load(self.path)

    def record(self, script, task="Do the chore", options=None, **given):
        model = ScriptedModel([*script, DONE])
        result = Agent(self._fresh(), model=model, **options or {}).run(task, self.web.url + "/", **given)
        assert result.status == "done", (result.reason, result.answer, model.views[-1])
        errors = [act.outcome.text for step in result.steps for act in step.acts if not act.outcome.ok]
        assert not errors, errors
        result.save(self.path)
        return result

    def replay(self, **options):
        return replay(self.path, page=self._fresh(), **options)

    def replays(self, **options):
        result = self.replay(**options)
        assert result.status == "done", f"{result.reason}\n{self.path.read_text()}"
        return result

    def run_export(self, **options):
        """Gives what the test read."""
        file, read = Path("test_flow.py").resolve(), {}
        file.write_text(source := export(self.path, file, **options), encoding="utf-8")
        print(self.path.read_text(), source.partition("# The rest of")[0].partition("SITE = ")[2])
        lint(file)
        scope = {"__file__": str(file)}
        exec(compile(source, file, "exec"), scope)
        fixtures = [None, read.__setitem__] if self.flow.reads else [None]
        self._fresh()
        with self.context.browser.new_context() as context:  # the test leaves its listeners on the context
            scope["test_flow"](context.new_page(), *fixtures)
        return read

    def agree(self, logged, **options):
        """The replay and the exported test both do just this."""
        self.replays(**options)
        assert self.seen == logged, (self.seen, self.path.read_text())
        self.run_export(variables=options.get("variables"))
        assert self.seen == logged, self.seen

    def _fresh(self):
        old, self.page = self.context.pages, self.context.new_page()
        for page in old:
            page.close()
        self.web.posts.clear()
        return self.page
