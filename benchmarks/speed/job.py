"""The job of logging in and filling a form: its pages, its ten moves, and what the server must get."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.speed import rig
from benchmarks.speed.figures import SCRIPT, Sample
from benchmarks.speed.model import Move
from benchmarks.speed.website import serve

TASK = (
    "Log in as alice with the password wonderland. Send the contact form for Ada Lovelace, ada@example.com, "
    "phone 5550100, from Norway, with the message 'Please call me back', and subscribe."
)
PAGES = [
    """<title>Log in</title><h1>Your account</h1><form method=post>
    <label for=user>Username</label><input id=user name=user>
    <label for=password>Password</label><input id=password name=password type=password>
    <p><button id=enter>Log in</button></form>""",
    """<title>Contact</title><h1>Contact us</h1><form method=post>
    <label for=name>Full name</label><input id=name name=name>
    <label for=email>Email</label><input id=email name=email type=email>
    <label for=phone>Phone</label><input id=phone name=phone type=tel>
    <label for=country>Country</label>
    <select id=country name=country><option>Chile<option>Japan<option>Kenya<option>Norway</select>
    <label for=message>Message</label><textarea id=message name=message></textarea>
    <label for=news>Subscribe</label><input id=news name=news type=checkbox>
    <p><button id=send>Send</button></form>""",
    "<title>Sent</title><h1>Thank you</h1><p>We will be in touch. <a href=/>Home</a>",
]
MOVES = [
    Move("type_text", "Username", "user", "alice"),
    Move("type_text", "Password", "password", "wonderland"),
    Move("click", "Log in", "enter"),
    Move("type_text", "Full name", "name", "Ada Lovelace"),
    Move("type_text", "Email", "email", "ada@example.com"),
    Move("type_text", "Phone", "phone", "5550100"),
    Move("select_option", "Country", "country", "Norway"),
    Move("type_text", "Message", "message", "Please call me back"),
    Move("click", "Subscribe", "news"),
    Move("click", "Send", "send"),
]
PROOF = "Thank you"
LOGIN_POST = {move.id: move.text for move in MOVES[:2]}
CONTACT_POST = {move.id: move.text for move in MOVES[3:8]} | {"news": "on"}


@contextmanager
def checked_site(name: str) -> Iterator[str]:
    """Yield a new site's URL. Afterwards, check that it got the login and the form, exactly and once each."""
    with serve(lambda posts: PAGES[min(posts, len(PAGES) - 1)]) as site:
        yield site.url
        site.verify(name, [LOGIN_POST, CONTACT_POST])


def by_script() -> Sample:
    """Do the job with the plain Playwright script."""
    with checked_site(SCRIPT) as url:
        whole, out = rig.run(sys.executable, rig.CONTENDERS / "script.py", url)
    return {"loop": float(out), "whole": whole}
