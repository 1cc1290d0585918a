"""Ten more jobs. They were written down before any of them was tried."""

from benchmarks.apps.jobs.job import Job, adds, deletes, lists, updates
from benchmarks.apps.serving import State


def _restock(state: State) -> None:
    updates("spring", {"name": "Assam spring 126"}, stocked=True, released="2031-03-02")(state)
    updates("spring", {"name": "Whisk spring 113"}, stocked=False, released="2031-11-13")(state)
    updates("spring", {"name": "Mug & lid spring 125"}, stocked=True)(state)


def _change_limits(state: State) -> None:
    updates("limits", {"name": "mail"}, limit=12, slot_decay_per_second=0.5)(state)
    updates("limits", {"name": "printer"}, limit=1)(state)
    updates("limits", {"name": "search"}, limit=1000, slot_decay_per_second=2.25)(state)


JOBS = [
    Job(
        "redmine",
        "add-news",
        "Publish each row as news of its project (recorded by mouse and keys)",
        sheet="""Project;Title;Summary;Text
Warehouse;Inventur <März>;"Zwei Tage; geschlossen";"Erste Zeile
Zweite Zeile"
Website;新年快乐;;=1+1
Shop;007;"The ""new"" lamp";Now & later
""",
        change=adds(
            "news",
            "project title summary description",
            ("Warehouse", "Inventur <März>", "Zwei Tage; geschlossen", "Erste Zeile\r\nZweite Zeile"),
            ("Website", "新年快乐", "", "=1+1"),
            ("Shop", "007", 'The "new" lamp', "Now & later"),
        ),
    ),
    Job(
        "redmine",
        "add-relations",
        "Relate each row's issue to another, while the login runs out",
        sheet="Issue,Relation,Other\n31,Blocks,40\n32,Related to,45\n5,Is duplicate of,12\n90,Blocks,91\n",
        change=adds(
            "relations",
            "issue relation other",
            (31, "blocks", 40),
            (32, "relates", 45),
            (5, "duplicates", 12),
            (90, "blocks", 91),
        ),
        login_ends=True,
    ),
    Job(
        "redmine",
        "export-project",
        "Export the issues of a project with a status chosen in the filter",
        variables={"project": "Warehouse", "status": "In Progress"},
        export=lists("issues", "id tracker priority subject", project="Warehouse", status="In Progress"),
    ),
    Job(
        "redmine",
        "postpone-issues",
        "Give each issue of one priority in a project a due date, in its form",
        variables={"project": "Website", "priority": "Urgent", "due": "2031-04-03"},
        change=updates("issues", {"project": "Website", "priority": "Urgent"}, due="2031-04-03"),
    ),
    Job(
        "kinto",
        "restock-products",
        "Set the box and the date of each row's product, in its record",
        sheet="""Name;Stocked;Released
Assam spring 126;yes;02.03.2031
Whisk spring 113;no;13.11.2031
Mug & lid spring 125;TRUE;
""",
        change=_restock,
    ),
    Job(
        "kinto",
        "delete-category",
        "Delete each product of a category in a collection",
        variables={"collection": "autumn", "category": "Tea"},
        change=deletes("autumn", {"category": "Tea"}),
    ),
    Job(
        "kinto",
        "ensure-products",
        "Create each row's product unless it exists (recorded by mouse and keys)",
        sheet="""Name;Category;Price
Assam;Tea;1.234,50
Assam spring 126;Tools;1
龙井 特级;Green tea;0,5
Assam;Café;2
""",
        change=adds(
            "spring",
            "name category price stocked",
            ("Assam", "Tea", 1234.5, False),
            ("龙井 特级", "Green tea", 0.5, False),
        ),
    ),
    Job(
        "prefect",
        "change-limits",
        "Change the limit and the decay of each row's concurrency limit",
        sheet="Name;Limit;Decay\nmail;12;0,5\nprinter;1;0\nsearch;1000;2,25\n",
        change=_change_limits,
    ),
    Job(
        "prefect",
        "delete-variables",
        "Delete each variable that a search finds",
        variables={"word": "owner"},
        change=deletes("variables", {"value": "北京"}),
    ),
    Job(
        "prefect",
        "export-limits",
        "Export the concurrency limits",
        export=lists("limits", "name limit"),
    ),
]
