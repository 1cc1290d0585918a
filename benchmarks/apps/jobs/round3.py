"""Ten more jobs. They were written down before any of them was tried."""

from benchmarks.apps.jobs.job import Job, adds, deletes, lists, updates
from benchmarks.apps.serving import State


def _add_subtasks(state: State) -> None:
    fields = "id project tracker subject description status priority assignee due private"
    for number, subject in ((98, "Schlüssel <nach>machen"), (99, "清点 & 上架"), (100, "12")):
        adds("issues", fields, (number, "Shop", "Bug", subject, "", "New", "Normal", "", "", 0))(state)
    subtasks = ((98, 94, "2031-03-02", 1.5, 30), (99, 90, "2031-11-13", None, 0), (100, 94, "2031-01-05", 12.0, 100))
    adds("subtasks", "id parent start hours done", *subtasks)(state)
    adds("watchers", "issue login", (98, "zoe"), (98, "sean"), (100, "ming"))(state)


def _set_roles(state: State) -> None:
    wanted = {
        ("Website", "zoe"): ["Manager", "Reporter"],
        ("Shop", "ming"): ["Reporter"],
        ("Warehouse", "sean"): ["Manager", "Developer"],
        ("Shop", "ada"): ["Manager"],
    }
    for (project, login), roles in wanted.items():
        deletes("roles", {"project": project, "login": login})(state)
        adds("roles", "project login role", *((project, login, role) for role in roles))(state)


JOBS = [
    Job(
        "redmine",
        "add-subtasks",
        "Add a subtask with its watchers in the project Shop for each row (recorded by mouse and keys)",
        sheet="""Planning for the shop;;;;;
Subject;Parent;Start;Hours;Done;Watchers
Schlüssel <nach>machen;94;02.03.2031;1,5;30 %;"Zoë Müller; Seán O'Neil"
清点 & 上架;90;13.11.2031;;;
12;94;05.01.2031;12;100 %;明 李
""",
        change=_add_subtasks,
    ),
    Job(
        "redmine",
        "set-roles",
        "Give each row's member of a project these roles, while the login runs out",
        sheet="""Project,Member,Roles
Website,Zoë Müller,"Manager, Reporter"
Shop,明 李,Reporter
Warehouse,Seán O'Neil,"Manager, Developer"
Shop,Ada Lovelace,Manager
""",
        change=_set_roles,
        login_ends=True,
    ),
    Job(
        "redmine",
        "export-tracker",
        "Export the open issues of all projects that a filter for a tracker finds, over pages",
        variables={"tracker": "Support"},
        export=lists("issues", "id project subject assignee", tracker="Support"),
    ),
    Job(
        "redmine",
        "reassign-issues",
        "Give each issue of one person in a project to another, by the list's context menu",
        variables={"project": "Warehouse", "old": "Seán O'Neil", "new": "明 李"},
        change=updates("issues", {"project": "Warehouse", "assignee": "Seán O'Neil"}, assignee="明 李"),
    ),
    Job(
        "kinto",
        "discontinue-category",
        "Mark each product of a category in a collection as discontinued, in its record",
        variables={"collection": "autumn", "category": "Café"},
        change=updates("autumn", {"category": "Café"}, state="discontinued"),
    ),
    Job(
        "kinto",
        "ensure-suppliers",
        "Create each row's supplier unless it exists (recorded by mouse and keys)",
        sheet="Company;Tier;Days\nLeaf;Silver;3\nLeaf Ltd;Bronze;9\n茶 & Söhne;Gold;\nLeaf;Gold;5\n",
        change=adds("suppliers", "company tier days", ("Leaf", "Silver", 3), ("茶 & Söhne", "Gold", ...)),
    ),
    Job(
        "prefect",
        "start-runs",
        "Start a custom run of each row's deployment, with its name and parameters",
        sheet="""Deployment;Run;Customer;Copies;Urgent;Paper
billing-16;März;Müller & Söhne;200;TRUE;Letter
support-21;007;"茶行 ""北京"" Ltd";1;FALSE;A3
""",
        change=adds(
            "runs",
            "name parameters",
            ("März", {"customer": "Müller & Söhne", "copies": 200, "urgent": True, "paper": "Letter"}),
            ("007", {"customer": '茶行 "北京" Ltd', "copies": 1, "urgent": False, "paper": "A3"}),
        ),
    ),
    Job(
        "prefect",
        "add-queues",
        "Add a work queue to the pool office for each row (recorded by mouse and keys)",
        sheet='Name,Description,Limit\nnight,"Nachts, leise",4\n急件,,\n2031,<b>Next</b> year,10\n',
        change=adds(
            "queues",
            "name description concurrency_limit",
            ("night", "Nachts, leise", 4),
            ("急件", "", None),
            ("2031", "<b>Next</b> year", 10),
        ),
    ),
    Job(
        "prefect",
        "export-tagged",
        "Export the names of the variables that a filter for a tag finds",
        variables={"tag": "support"},
        export=lists("variables", "name", tags=["support"]),
    ),
    Job(
        "prefect",
        "retag-deployments",
        "Add a tag to each deployment that a search finds, in its form",
        variables={"team": "billing", "tag": "geprüft"},
        change=updates("deployments", {"tags": ["billing"]}, tags=["billing", "geprüft"]),
    ),
]
