"""The first fifteen jobs. They were written down before any was tried."""

from benchmarks.apps.jobs.job import Job, adds, deletes, lists, updates

JOBS = [
    Job(
        "redmine",
        "add-issues",
        "Add an issue to the project Shop for each row",
        sheet="""Issues from Monday's meeting;;;;;;
Tracker;Subject *;Description;Priority;Assignee;Due;Private
Support;Kühlschrank <laut> & warm;"Seit Montag; bitte ""bald"" prüfen";Urgent;Zoë Müller;31.01.2031;yes
Bug;收银台无法打印;;Low;;;no
Feature;007;Gift cards;Normal;明 李;01.02.2031;
""",
        change=adds(
            "issues",
            "id project tracker subject description status priority assignee due private",
            (
                98,
                "Shop",
                "Support",
                "Kühlschrank <laut> & warm",
                'Seit Montag; bitte "bald" prüfen',
                "New",
                "Urgent",
                "Zoë Müller",
                "2031-01-31",
                1,
            ),
            (99, "Shop", "Bug", "收银台无法打印", "", "New", "Low", "", "", 0),
            (100, "Shop", "Feature", "007", "Gift cards", "New", "Normal", "明 李", "2031-02-01", 0),
        ),
    ),
    Job(
        "redmine",
        "add-users",
        "Add a user with a generated password for each row (recorded by mouse and keys)",
        sheet="""Login,First name,Last name,Email,Language,Administrator
j.nunez,José,Núñez,jn@example.org,Spanish (Español),TRUE
0042,芳,王,wang+hr@example.org,English,FALSE
darcy,Mary Ann,D'Arcy,darcy@example.org,German (Deutsch),
""",
        change=adds(
            "users",
            "login firstname lastname email language admin status",
            ("j.nunez", "José", "Núñez", "jn@example.org", "es", 1, 1),
            ("0042", "芳", "王", "wang+hr@example.org", "en", 0, 1),
            ("darcy", "Mary Ann", "D'Arcy", "darcy@example.org", "de", 0, 1),
        ),
    ),
    Job(
        "redmine",
        "export-issues",
        "Export a project's open issues, over pages",
        variables={"project": "Warehouse"},
        export=lists("issues", "id status subject assignee", project="Warehouse"),
    ),
    Job(
        "redmine",
        "close-resolved",
        "Close each resolved issue of a project",
        variables={"project": "Warehouse"},
        change=updates("issues", {"project": "Warehouse", "status": "Resolved"}, status="Closed"),
    ),
    Job(
        "redmine",
        "log-time",
        "Log time for each row, while the login runs out",
        sheet="""Issue;Date;Hours;Comment;Activity
12;13/03/2031;1,5;Réunion;Design
45;14/03/2031;0,25;;Development
7;02/04/2031;8;盘点;Development
12;03/04/2031;2,75;Follow-up;Design
""",
        change=adds(
            "time",
            "issue day hours comment activity",
            (12, "2031-03-13", 1.5, "Réunion", "Design"),
            (45, "2031-03-14", 0.25, "", "Development"),
            (7, "2031-04-02", 8.0, "盘点", "Development"),
            (12, "2031-04-03", 2.75, "Follow-up", "Design"),
        ),
        login_ends=True,
    ),
    Job(
        "kinto",
        "add-products",
        "Add a product to the collection spring for each row",
        sheet="""Name;Category;Price;In stock;Released
Thé "vert" <bio>;Green tea;1.234,50;是;31.01.2031
茶筅;;0,75;否;
Plain tea;Tea;12;;01.02.2031
""",
        change=adds(
            "spring",
            "name category price stocked released",
            ('Thé "vert" <bio>', "Green tea", 1234.5, True, "2031-01-31"),
            ("茶筅", ..., 0.75, False, ...),
            ("Plain tea", "Tea", 12, False, "2031-02-01"),
        ),
    ),
    Job(
        "kinto",
        "add-groups",
        "Add a group with one member for each row (recorded by mouse and keys)",
        sheet="Group,Member\nbuyers,account:zoë\n007,account:bond\nnight-shift,account:li.ming\n",
        change=adds(
            "groups",
            "name members",
            ("buyers", ["account:zoë"]),
            ("007", ["account:bond"]),
            ("night-shift", ["account:li.ming"]),
        ),
    ),
    Job(
        "kinto",
        "export-products",
        "Export a collection's products, by loading more",
        variables={"collection": "autumn"},
        export=lists("autumn", "name category price", missing="<unknown>"),
    ),
    Job(
        "kinto",
        "delete-discontinued",
        "Delete each discontinued product of a collection",
        variables={"collection": "autumn"},
        change=deletes("autumn", {"state": "discontinued"}),
    ),
    Job(
        "kinto",
        "ensure-collections",
        "Create each row's collection unless it exists",
        sheet="Name\nwinter\nautumn\nspring-sale\nwinter\n",
        change=adds("collections", "name", ("winter",), ("spring-sale",)),
    ),
    Job(
        "prefect",
        "add-variables",
        "Add a variable with a JSON value and a tag for each row",
        sheet='''Name,Value,Tag
greeting,"""Grüß Gott""",texts
page_size,250,
cities,"[""北京"", ""York""]",sales
''',
        change=adds(
            "variables",
            "name value tags",
            ("greeting", "Grüß Gott", ["texts"]),
            ("page_size", 250, []),
            ("cities", ["北京", "York"], ["sales"]),
        ),
    ),
    Job(
        "prefect",
        "add-limits",
        "Add a concurrency limit for each row (recorded by mouse and keys)",
        sheet="Name;Limit;Decay;Active\nscanner;12;0,5;yes\nbüro;1;2;no\n打印机;100;0;1\n",
        change=adds(
            "limits",
            "name limit slot_decay_per_second active",
            ("scanner", 12, 0.5, True),
            ("büro", 1, 2.0, False),
            ("打印机", 100, 0.0, True),
        ),
    ),
    Job(
        "prefect",
        "export-variables",
        "Export the names of all variables, over pages",
        export=lists("variables", "name"),
    ),
    Job(
        "prefect",
        "delete-deployments",
        "Delete each deployment that has a tag",
        variables={"tag": "legacy"},
        change=deletes("deployments", {"tags": ["legacy"]}),
    ),
    Job(
        "prefect",
        "ensure-pools",
        "Create each row's process work pool unless it exists",
        sheet="Name,Description\nlab,Für Versuche\noffice,Is there already\noffice-2,二楼\n",
        change=adds(
            "pools",
            "name type description concurrency_limit is_paused",
            ("lab", "process", "Für Versuche", None, False),
            ("office-2", "process", "二楼", None, False),
        ),
    ),
]
