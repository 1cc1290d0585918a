"""Ten more jobs. They were written down before any of them was tried."""

from benchmarks.apps.jobs.job import Job, adds, deletes, lists, updates
from benchmarks.apps.serving import State


def _change_emails(state: State) -> None:
    updates("users", {"login": "zoe"}, email="zoe+shop@example.com", language="de")(state)
    updates("users", {"login": "ming"}, email="li.ming@example.cn", language="zh")(state)
    updates("users", {"login": "sean"}, email="o'neil@example.ie", language="en-GB")(state)


def _rename_products(state: State) -> None:
    updates("spring", {"name": "Crème spring 123"}, name="Crème brûlée <neu>", category="Tea")(state)
    updates("spring", {"name": "O'Hara spring 121"}, name="0042", category="Green tea")(state)
    updates("spring", {"name": "龙井 spring 110"}, name='龙井 "特级"', category="Café")(state)


def _delete_listed(state: State) -> None:
    for name in ("Sencha spring 129", "Mug & lid spring 118"):
        deletes("spring", {"name": name})(state)


JOBS = [
    Job(
        "redmine",
        "write-wiki",
        "Write each row's page in its project's wiki, with a comment",
        sheet='''Project,Page,Text,Comment
website,Hours,"Mon to Fri, 9–17",From the sign
warehouse,货架,"First line
Second line",
shop,Prices-2031,"@all: <b>50 %</b> & more","Said ""Zoë"""
''',
        change=adds(
            "wiki",
            "project title text comment",
            ("Website", "Hours", "Mon to Fri, 9–17", "From the sign"),
            ("Warehouse", "货架", "First line\r\nSecond line", ""),
            ("Shop", "Prices-2031", "@all: <b>50 %</b> & more", 'Said "Zoë"'),
        ),
    ),
    Job(
        "redmine",
        "add-activities",
        "Add a time-tracking activity for each row (recorded by mouse and keys)",
        sheet="Name;Active\nPrüfung & Test;yes\n培训;no\n24/7;TRUE\n",
        change=adds("activities", "name active", ("Prüfung & Test", 1), ("培训", 0), ("24/7", 1)),
    ),
    Job(
        "redmine",
        "change-emails",
        "Change the address and the language of each row's user, while the login runs out",
        sheet="""Login,Email,Language
zoe,zoe+shop@example.com,German (Deutsch)
ming,li.ming@example.cn,Chinese/Simplified (简体中文)
sean,o'neil@example.ie,English (British)
""",
        change=_change_emails,
        login_ends=True,
    ),
    Job(
        "redmine",
        "export-users",
        "Export the users with their names and addresses",
        export=lists("users", "login firstname lastname email"),
    ),
    Job(
        "kinto",
        "rename-products",
        "Give each row's product a new name and category (recorded by mouse and keys)",
        sheet='''Old;New;Category
Crème spring 123;Crème brûlée <neu>;Tea
O'Hara spring 121;0042;Green tea
龙井 spring 110;"龙井 ""特级""";Café
''',
        change=_rename_products,
    ),
    Job(
        "kinto",
        "delete-listed",
        "Delete each row's product if it exists",
        sheet="Name\nSencha spring 129\nSencha\nMug & lid spring 118\nWhisk spring 999\n",
        change=_delete_listed,
    ),
    Job(
        "prefect",
        "delete-inactive",
        "Delete each concurrency limit whose switch is off",
        change=deletes("limits", {"active": False}),
    ),
    Job(
        "prefect",
        "ensure-variables",
        "Create each row's variable unless a search finds it",
        sheet="Name,Value\nregion_101,7\nregion_1,12\nretry_delay,250\nregion_1,13\n",
        change=adds("variables", "name value tags", ("region_1", 12, []), ("retry_delay", 250, [])),
    ),
    Job(
        "prefect",
        "duplicate-variables",
        "Duplicate each row's variable under a new name",
        sheet="Source,Copy\nowner_158,owner_copy\nretries_104,retries_2031\n",
        change=adds(
            "variables", "name value tags", ("owner_copy", "北京", ["billing"]), ("retries_2031", "a & b", ["legacy"])
        ),
    ),
    Job(
        "prefect",
        "export-values",
        "Export the names and values of the variables that a search finds",
        variables={"word": "retries"},
        export=lists("variables", "name value", value="a & b"),
    ),
]
