"""Translate the settings into Playwright's options for a browser and for a context."""

from __future__ import annotations

import difflib
import os
import sys
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import BrowserType, Playwright, ProxySettings

from browseruse.browser.certificates import public_key_hashes
from browseruse.browser.executable import find_browser, install_browser
from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings
from browseruse.guards.secrets import CREDENTIAL_HEADER

NOWHERE = "https://off.invalid:1/"  # Chromium refuses this port before it looks up a name or asks a proxy
# These keep Chromium from sending requests of its own.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--no-pings",
    # These services have no switch that turns them off, and a --disable-features of ours would replace Playwright's.
    f"--gaia-url={NOWHERE}",
    f"--autofill-server-url={NOWHERE}",
    f"--gcm-checkin-url={NOWHERE}",
    f"--component-updater=url-source={NOWHERE}",
]
# A context takes these when it is made, so the context of a running browser cannot have them.
CONTEXT_SETTINGS = (
    "login",
    "proxy",
    "device",
    "viewport",
    "locale",
    "timezone",
    "user_agent",
    "headers",
    "permissions",
    "http_auth",
)

# The entries of `playwright.devices` that are in use. A Browser has no way back to that table.
_devices: dict[str, dict[str, Any]] = {}


def check_settings(settings: Settings) -> None:
    """Raise SetupError for browser settings that do not go together."""
    if settings.trust_cert and (settings.cdp or settings.connect):
        raise SetupError("--trust-cert works only in a browser that the run starts, not with --cdp or --connect")


def needs_own_context(settings: Settings) -> bool:
    """Return whether a setting is given that only a new context can have."""
    return any(getattr(settings, name) for name in CONTEXT_SETTINGS)


def load_device(playwright: Playwright, name: str) -> None:
    """Look up a device for `context_options`. Raise SetupError if Playwright does not know it."""
    names = {known.lower(): known for known in playwright.devices}
    if name.lower() not in names:
        similar = [names[each] for each in difflib.get_close_matches(name.lower(), names)]
        examples = ", ".join(similar or ["iPhone 15", "Pixel 7"])
        raise SetupError(f"Playwright knows no device named {name!r}: try one such as {examples}")
    device = dict(playwright.devices[names[name.lower()]])
    device.pop("default_browser_type", None)  # every device is emulated in Chromium
    _devices[name] = device


def has_display() -> bool:
    """Return whether a browser's window could be shown."""
    return sys.platform != "linux" or bool(os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"))


def launch_options(chromium: BrowserType, settings: Settings) -> dict[str, Any]:
    """Return the arguments for `chromium.launch`. If the machine has no browser, Playwright's own is installed."""
    if settings.headed and not has_display():
        raise SetupError("there is no display to show the browser on: leave out --headed, or run under xvfb-run")
    path = find_browser(settings, chromium) or install_browser(chromium)
    # Given no path, Playwright runs its headless shell where it can, which does not lock a profile.
    playwright_chooses = path == chromium.executable_path and not settings.profile
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    arguments = list(QUIET)
    if settings.trust_cert:
        hashes = ",".join(public_key_hashes(settings.trust_cert))
        arguments.append(f"--ignore-certificate-errors-spki-list={hashes}")
    return {
        "executable_path": None if playwright_chooses else path,
        "headless": not settings.headed,
        "chromium_sandbox": settings.sandbox and not is_root,
        "args": arguments,
        "proxy": _proxy(settings),
        "handle_sigint": False,
    }


def context_options(settings: Settings) -> dict[str, Any]:
    """Return the arguments for `browser.new_context`, which `launch_persistent_context` takes too."""
    options: dict[str, Any] = {"service_workers": "block", "accept_downloads": True}
    if settings.device:
        options.update(_devices[settings.device])
    if settings.viewport:
        width, height = settings.viewport.split("x")
        options["viewport"] = {"width": int(width), "height": int(height)}
    # A context would send a credential to every host, so `RequestRules` adds those.
    headers = {name: value for name, value in settings.headers.items() if not CREDENTIAL_HEADER.search(name)}
    given = {
        "proxy": _proxy(settings),
        "locale": settings.locale,
        "timezone_id": settings.timezone,
        "user_agent": settings.user_agent,
        "extra_http_headers": headers,
        "permissions": settings.permissions,
    }
    options.update({name: value for name, value in given.items() if value})
    return options


def _proxy(settings: Settings) -> ProxySettings | None:
    if not settings.proxy:
        return None
    url = urlsplit(settings.proxy)
    host_and_port = url.netloc.rpartition("@")[2]
    proxy = ProxySettings(server=f"{url.scheme}://{host_and_port}")
    if url.username:
        proxy["username"] = unquote(url.username)
        proxy["password"] = unquote(url.password or "")
    no_proxy = settings.env.get("no_proxy") or settings.env.get("NO_PROXY")
    if no_proxy:
        proxy["bypass"] = ",".join(_bypass_rules(no_proxy))
    return proxy


def _bypass_rules(no_proxy: str) -> list[str]:
    """Return Chromium's rules for a NO_PROXY list, in which a domain stands for its subdomains too."""
    rules = ["<-loopback>"]  # or else naming one loopback host would exempt them all; later rules win
    for entry in no_proxy.replace(",", " ").split():
        is_bare_ipv6 = entry.count(":") > 1 and "[" not in entry and "/" not in entry
        if is_bare_ipv6:
            rules.append(f"[{entry}]")
        elif entry == "*" or "/" in entry or "[" in entry:
            rules.append(entry)
        else:
            domain = entry.lstrip("*.")
            rules += [domain, f"*.{domain}"]
    return rules
