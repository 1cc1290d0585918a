"""What each program of the course must do, when it is run as a reader with no key would run it."""

import re

from tests.chapters import lessons, runner

ALICE = {"logged_in": ["alice"]}
SEARCHED = {"searches": ["printing press weight"]}
ADA = {"name": "Ada", "email": "ada@example.com", "country": "Kenya", "saying": "Tea first, then trouble."}
SUBMITTED = {"submissions": [ADA | {"tag": "humour", "own_work": "yes"}]}
OPEN_ORDERS = [f"S-{number}" for number in range(101, 109)]

# For each chapter's main.py and three solutions: the site's whole state afterwards, and the point that the output must
# make. `make lessons` cannot refresh these, so a lesson that has stopped working cannot be refreshed into passing.
EXPECTED = {
    "ch01": [
        ({}, r'\[1\] <a> Login → /login.*data-bread-id="1">Login.*Milk = "checked".*Sugar = "unchecked"'),
        ({}, r'<select required> Country options: .*"Kenya"'),
        ({}, r"After:.*\[1\] <div> Dismiss.*\[4\] <span> Reviews"),
        ({}, r"After:\s+\(text\) \[0\] <button> Keep"),
    ],
    "ch02": [
        ({}, r"built in.*Go to the login page.*click \{'index': 1\}.*clicked.*/login.*Password"),
        ({}, r"at \S+/shop\n.*at \S+page=2\n.*'river'"),
        ({}, r"goto .* opened How the collection began"),
        ({}, r"Reasoning: \w.*now we are on Sign in"),
    ],
    "ch03": [
        (ALICE, r"built in.*Answer: "),
        (ALICE, r"newest page only +every page"),
        (SUBMITTED, r"chose Kenya"),
        ({}, r"Answer: FAILURE"),
    ],
    "ch04": [
        ({"likes": [1, 2]}, r"is gone or has changed.*scrolled down.*-> Every shortcut has a goose"),
        ({}, r"went back to Articles"),
        ({"likes": [12]}, r"nothing changed.*new: \['Liked'\]"),
        ({}, r"noted.*-> The website opened in 2016"),
    ],
    "ch05": [
        ({}, r"gave you that URL.*no tool search.*\(cut: .*done: .*repeating itself.*2 steps.*100 tokens"),
        ({}, r"stopped: three errors in a row"),
        ({}, r"was blocked.*received: \[\]"),
        ({}, r"did not approve"),
    ],
    "ch06": [
        (ALICE | SUBMITTED, r"sent to the model\? No\..*Tick the box.*the site has received nothing.*done: "),
        ({}, r"the status says 'failed'"),
        (ALICE, r"should match pattern.*check failed.*code='INKWELL-42'\)"),
        ({}, r"may be typed only on \S+8001, .*8000"),
    ],
    "ch07": [
        ({}, r"Open the Shop first.*Choose from: .*done: .*\$64\.75.*4827"),
        ({}, r"bad arguments.*done: \$2\.85"),
        ({}, r"database: \{'Poster': 2\}"),
        ({}, r"outside the folder.*\{'desk/notes.txt': 'Buy bookmarks.\\n'\}"),
    ],
    "ch08": [
        (SEARCHED, r"came from no search.*was not fetched.*quote is not in the text.*done: .*kilograms”\n"),
        (SEARCHED, r"Steps: 1\. Verified: \[True\]"),
        (SEARCHED, r"done: 600.*supports: \['600'\]"),
        ({}, r"phone: None.*\$1,174\.75"),
    ],
    "ch09": [
        (ALICE, r"offers: postage.*offers: click.*INKWELL-42, and the postage is \$2\.85"),
        ({}, r"<- The postage is \$1\.20"),
        ({}, r"done: The postage is \$1\.20"),
        ({}, r"Withheld.*boxed set"),
    ],
    "ch10": [
        (
            ALICE,
            r"asked\): \$14.*done \(no tokens\): \$1\.75.*failed \(no tokens\): step 3.*\n\+[^\n]*Continue"
            r".*def test_.*Continue.*Postcard,done,,\$2\.50\nBoxed set,done,,\$36\.00",
        ),
        ({}, r"failed.*Wrong username or password.*as it was\? True"),
        (ALICE, r"Today: passed\nAfter the redesign: failed"),
        ({"searches": ["river", "goose", "kettle"]}, r"Tuesday: 3 done"),
    ],
    "ch11": [
        ({"shipped": OPEN_ORDERS}, r"8 of 8 items done.*for_each: orders.*20 orders were read, and 0 were open"),
        ({}, r"failed.*after 12 items.*HTTP 500.*Shipped: \[\]"),
        ({"shipped": [*OPEN_ORDERS[:2], *OPEN_ORDERS[3:], "S-103"]}, r"S-103: failed.*next day:\ndone\n  S-103: done"),
        ({"shipped": ["S-101", "S-108"]}, r"S-101: done.*S-108: done.*S-115: done"),
    ],
}


def check_program(program):
    """Run a program, and check the site's state, the output, and the lessons' quotation of it."""
    folder, name = program.split("/")
    state, point = EXPECTED[folder[:4]][0 if name == "main.py" else int(name[-4])]
    ran = runner.run(program)
    assert ran.code == 0, ran.output + ran.errors
    assert ran.state == state
    assert re.search(point, ran.output, re.DOTALL), ran.output
    assert "Traceback" not in ran.errors
    for lesson in (runner.CHAPTERS / folder).glob("README*.md"):
        current = lessons.refreshed(lesson, {name: ran.output}, code=False)
        assert lesson.read_text(encoding="utf-8") == current, "stale output: run `make lessons`"
