"""From the settings to a model."""

from __future__ import annotations

import sys
from collections.abc import Callable

from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings, variable_of
from browseruse.models.base import Model
from browseruse.models.endpoint import Endpoint, tidy_url
from browseruse.models.fallback import FallbackModel
from browseruse.models.hosted import HostedModel
from browseruse.models.manual import ManualModel
from browseruse.models.providers import OPENAI_URL, cheap_model

STARTER_NOTICE = (
    "Using the built-in model, a weak starter: for real tasks set OPENAI_API_KEY, "
    "or OPENAI_BASE_URL and BROWSERUSE_MODEL (see docs/models.md)."
)


def _to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


def uses_starter(settings: Settings) -> bool:
    return settings.model == "local" or not (settings.model or settings.api_key or settings.base_url)


def choose_model(settings: Settings, notify: Callable[[str], None] = _to_stderr) -> Model:
    """The model that the settings ask for. `notify` gets one-line notices, now and while the model works."""
    name = settings.model
    if not name and uses_starter(settings):
        notify(STARTER_NOTICE)
        name = "local"
    has_fallback = bool(settings.fallback_model or settings.fallback_base_url or settings.fallback_api_key)
    first = _on_this_machine(name, notify) or _hosted(
        settings, "model", _endpoint(settings), notify, attempts=2 if has_fallback else 6
    )
    if not has_fallback:
        return first
    if isinstance(first, HostedModel):  # options and prices belong to the first model that is hosted
        settings = settings.model_copy(update={"model_options": {}, "input_price": None, "output_price": None})
    second = _on_this_machine(settings.fallback_model, notify) or _hosted(
        settings, "fallback_model", _fallback_endpoint(settings), notify, attempts=6
    )
    return FallbackModel(first, second, notify)


def _on_this_machine(name: str | None, notify: Callable[[str], None]) -> Model | None:
    if name == "manual":
        return ManualModel()
    kind, _, spec = (name or "").partition(":")
    if kind != "local":
        return None
    from browseruse.models.local import local_model

    return local_model(spec or None, notify)


def _endpoint(settings: Settings) -> Endpoint:
    return Endpoint(settings.base_url or OPENAI_URL, settings.api_key)


def _fallback_endpoint(settings: Settings) -> Endpoint:
    """What the fallback lacks comes from the first model, but a key goes only to the endpoint that it was given for."""
    first_url = settings.base_url or OPENAI_URL
    url = settings.fallback_base_url or first_url
    if not settings.fallback_api_key and tidy_url(url) == tidy_url(first_url):
        return _endpoint(settings)
    url_setting = "fallback_base_url" if settings.fallback_base_url else "base_url"
    return Endpoint(url, settings.fallback_api_key, url_setting, "fallback_api_key")


def _hosted(
    settings: Settings, setting: str, endpoint: Endpoint, notify: Callable[[str], None], attempts: int
) -> HostedModel:
    name = getattr(settings, setting) or cheap_model(endpoint.url)
    if not name:
        raise SetupError(
            f"no model is named for {endpoint.host}: set {variable_of(setting)} to one that it serves "
            "(on Azure, the deployment's name)"
        )
    prices = None
    if settings.input_price is not None and settings.output_price is not None:
        prices = settings.input_price, settings.output_price
    elif settings.input_price is not None or settings.output_price is not None:
        raise SetupError(f"one price is not enough: set {variable_of('input_price')} and {variable_of('output_price')}")
    return HostedModel(
        name,
        endpoint,
        notify,
        setting=setting,
        options=settings.model_options,
        prices=prices,
        timeout=settings.model_timeout,
        attempts=attempts,
    )
