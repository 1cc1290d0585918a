"""Prepare the browser and the secrets that a test needs."""

from __future__ import annotations

import base64
import hmac
import re
from datetime import datetime
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import Page

from browseruse.flows.export.helpers.scripts import read_script

OPEN_SHADOW_ROOTS_JS = read_script("open_shadow_roots.js")


def open_shadow_roots(page: Page) -> None:
    """Make every shadow root an open one, since locators cannot enter a closed one."""
    page.context.add_init_script(OPEN_SHADOW_ROOTS_JS)


def totp(key: str) -> str:
    """Return the current one-time code (RFC 6238) for a base32 key or an otpauth:// link."""
    options = dict(parse_qsl(urlsplit(key).query))
    base32 = re.sub(r"[\s=-]", "", options.get("secret", key)).upper()
    secret = base64.b32decode(base32 + "=" * (-len(base32) % 8))
    counter = int(datetime.now().timestamp()) // int(options.get("period", 30))
    digest = hmac.digest(secret, counter.to_bytes(8, "big"), options.get("algorithm", "sha1"))
    offset = digest[-1] & 0x0F
    number = int.from_bytes(digest[offset : offset + 4], "big") & 0x7FFFFFFF
    digits = int(options.get("digits", 6))
    return str(number % 10**digits).zfill(digits)
