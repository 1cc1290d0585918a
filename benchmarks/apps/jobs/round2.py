"""Ten further jobs. They were written down before any of them was tried."""

from benchmarks.apps.jobs.job import Job, adds, lists, matching, updates
from benchmarks.apps.serving import State

REMINDER = "Bitte prüfen & antworten"


def _remind(state: State) -> None:
    for issue in matching(state["issues"], {"project": "Warehouse", "status": "Feedback"}):
        state["notes"].append({"issue": issue["id"], "note": REMINDER})


def _change_prices(state: State) -> None:
    for name, price in (("Crème spring 123", 1200.5), ("龙井 spring 117", 0.75), ("O'Hara spring 128", 8)):
        updates("spring", {"name": name}, price=price)(state)


def _change_variables(state: State) -> None:
    updates("variables", {"name": "owner_108"}, value=42)(state)
    updates("variables", {"name": "retries_154"}, value=True)(state)


JOBS = [
    Job(
        "redmine",
        "add-versions",
        "Add a version to the project Shop for each row (recorded by mouse and keys)",
        sheet="""Name;Description;Due;Sharing
1.10;Frühjahr & Sommer;30.04.2031;With all projects
春节版;;;
2.0 "beta";Last one;01.12.2031;With subprojects
""",
        change=adds(
            "versions",
            "project name description status due sharing",
            ("Shop", "1.10", "Frühjahr & Sommer", "open", "2031-04-30", "system"),
            ("Shop", "春节版", "", "open", "", "none"),
            ("Shop", '2.0 "beta"', "Last one", "open", "2031-12-01", "descendants"),
        ),
    ),
    Job(
        "redmine",
        "add-projects",
        "Add a project for each row, with an identifier other than the one that the form suggests",
        sheet="Name,Identifier,Description,Public\nCafé Nord,north,Ouvert <8h>,no\n仓库二,store-2,,yes\n",
        change=adds(
            "projects",
            "name identifier description public",
            ("Café Nord", "north", "Ouvert <8h>", 0),
            ("仓库二", "store-2", "", 1),
        ),
    ),
    Job(
        "redmine",
        "ensure-categories",
        "Create each row's issue category in the project Shop unless it exists",
        sheet="Name,Assignee\nTills and scales,Seán O'Neil\nTills,\nTills and scales,Ada Lovelace\n货架,明 李\n",
        change=adds(
            "categories",
            "project name assignee",
            ("Shop", "Tills and scales", "Seán O'Neil"),
            ("Shop", "Tills", ""),
            ("Shop", "货架", "明 李"),
        ),
    ),
    Job(
        "redmine",
        "remind-feedback",
        "Add a note to each issue of a project that waits for feedback",
        variables={"project": "Warehouse", "note": REMINDER},
        change=_remind,
    ),
    Job(
        "redmine",
        "add-notes",
        "Add a note to each row's issue, while the login runs out",
        sheet='Issue,Note\n5,"Called, no answer"\n61,已发货\n90,Ça marche\n',
        change=adds("notes", "issue note", (5, "Called, no answer"), (61, "已发货"), (90, "Ça marche")),
        login_ends=True,
    ),
    Job(
        "kinto",
        "add-suppliers",
        "Add a supplier for each row, with a radio group and a group of boxes",
        sheet="""Company,Tier,Goods,Days,Notes
Müller & Söhne,Bronze,Coffee,14,"Ring first, then write"
茶行,,"Tea, Coffee, Cups",0,
""",
        change=adds(
            "suppliers",
            "company tier goods days notes",
            ("Müller & Söhne", "Bronze", ["Coffee"], 14, "Ring first, then write"),
            ("茶行", ..., ["Tea", "Coffee", "Cups"], 0, ...),
        ),
    ),
    Job(
        "kinto",
        "change-prices",
        "Change the price of each row's product",
        sheet="Name;Price\nCrème spring 123;1.200,50\n龙井 spring 117;0,75\nO'Hara spring 128;8\n",
        change=_change_prices,
    ),
    Job(
        "prefect",
        "export-deployments",
        "Export the names of the deployments that a search finds",
        variables={"team": "billing"},
        export=lists("deployments", "name", tags=["billing"]),
    ),
    Job(
        "prefect",
        "activate-limits",
        "Switch on each concurrency limit that is off",
        change=updates("limits", {"active": False}, active=True),
    ),
    Job(
        "prefect",
        "change-variables",
        "Change the value of each row's variable",
        sheet="Name,Value\nowner_108,42\nretries_154,true\n",
        change=_change_variables,
    ),
]
