"""Where browseruse's own time goes, in the work of the other parts."""

from collections.abc import Callable
from functools import partial
from statistics import mean

from playwright.sync_api import Page

from benchmarks.speed import agents, job, large, phases, rig
from benchmarks.speed import snapshot as snapshot_part
from benchmarks.speed.figures import Row, Sample
from benchmarks.speed.replay import FLOW
from browseruse import Agent, ScriptedModel, Session, replay, snapshot
from browseruse.core.messages import Json


def measure(runs: int) -> list[Row]:
    """Do each kind of work `runs` times, and return the mean time of each phase."""
    forms: dict[str, Callable[[], Sample]] = {
        "The form's loop": partial(_form_by_agent, savable=False, allow=[]),
        "The form's loop, Python API, allow": partial(_form_by_agent, savable=True, allow=["127.0.0.1"]),
        "The form's replay": _form_by_flow,
    }
    samples = rig.in_turns(forms, runs)
    with snapshot_part.pages() as pages, rig.open_browser() as browser:
        tab = browser.new_page()
        for each in pages:
            tab.context.add_cookies(each.cookies)
        snapshots = {f"{each.name}, first snapshot": partial(_first_snapshot, tab, each.url) for each in pages}
        samples |= rig.in_turns(snapshots, runs)
    with large.site() as web, rig.open_browser() as browser:
        on_large_page = partial(large.on_new_page, browser, web)
        click = partial(_timed, partial(large.by_flow, large.EXPORT))
        run = partial(_timed, partial(large.by_agent, savable=True))
        works: dict[str, Callable[[], Sample]] = {
            "Large page, a click by its label": partial(on_large_page, large.EXPORT_POSTS, click),
            "Large page, five recorded actions": partial(on_large_page, large.RUN_POSTS, run),
        }
        samples |= rig.in_turns(works, runs, warm_up=False)
    return [Row(work, "s", _means(each)) for work, each in samples.items()]


def _means(samples: list[Sample]) -> dict[str, float]:
    """Means add up to the whole, as medians would not."""
    names = [phases.WHOLE, *phases.PHASES, phases.REST]
    return {name: mean(sample.get(name, 0) for sample in samples) for name in names}


def _form_by_agent(savable: bool, allow: list[str]) -> Sample:
    first, *others, done = agents.calls_of_job()
    sample: Sample = {}
    with job.checked_site("the profiled agent") as url, phases.stopwatch() as watch:

        def start(_view: str) -> Json:
            watch.restart()
            return first

        def finish(_view: str) -> Json:
            sample.update(watch.read())
            return done

        Agent(model=ScriptedModel([start, *others, finish]), savable=savable, allow=allow).run(job.TASK, url)
    return sample


def _form_by_flow() -> Sample:
    with job.checked_site("the profiled replay") as url, phases.stopwatch() as watch, Session() as session:
        session.open(url)
        watch.restart()
        replay(FLOW, session=session)
        return watch.read()


def _first_snapshot(page: Page, url: str) -> Sample:
    page.goto(url)
    page.wait_for_timeout(snapshot_part.REST_SECONDS * 1000)
    return _timed(snapshot, page)


def _timed(work: Callable[[Page], object], page: Page) -> Sample:
    with phases.stopwatch() as watch:
        work(page)
        return watch.read()
