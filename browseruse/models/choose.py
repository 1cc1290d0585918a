"""Making the model that the settings ask for."""

from __future__ import annotations

import sys
from collections.abc import Callable

from browseruse.core.errors import SetupError, install_command
from browseruse.core.settings import Settings, variable_of
from browseruse.models.base import Model
from browseruse.models.endpoint import Endpoint, base_url
from browseruse.models.fallback import FallbackModel
from browseruse.models.hosted import MAX_ATTEMPTS, HostedModel
from browseruse.models.manual import ManualModel
from browseruse.models.providers import OPENAI_URL, default_model, is_anthropic

MAX_ATTEMPTS_BEFORE_FALLBACK = 2
STARTER_NOTICE = (
    "Using the built-in model, a weak starter: for real tasks set OPENAI_API_KEY, "
    "or OPENAI_BASE_URL and BROWSERUSE_MODEL."
)


def _print_to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


def uses_starter(settings: Settings) -> bool:
    """Return whether these settings lead to the built-in model."""
    names_nothing = not (settings.model or settings.api_key or settings.base_url)
    return settings.model == "local" or names_nothing


def choose_model(settings: Settings, notify: Callable[[str], None] = _print_to_stderr) -> Model:
    """Return the model that the settings ask for, with its fallback if they name one.

    `notify` gets one-line notices, now and while the model works. Raise SetupError if a setting is missing or wrong.
    """
    name = settings.model
    if not name and uses_starter(settings):
        notify(STARTER_NOTICE)
        name = "local"
    has_fallback = bool(settings.fallback_model or settings.fallback_base_url or settings.fallback_api_key)

    first = _model_on_this_machine(name, notify)
    if first is None:
        attempts = MAX_ATTEMPTS_BEFORE_FALLBACK if has_fallback else MAX_ATTEMPTS
        first = _hosted_model(settings, "model", _endpoint(settings), notify, attempts)
    if not has_fallback:
        return first

    if isinstance(first, HostedModel):  # options and prices belong to the first model that is hosted
        settings = settings.model_copy(update={"model_options": {}, "input_price": None, "output_price": None})
    second = _model_on_this_machine(settings.fallback_model, notify)
    if second is None:
        second = _hosted_model(settings, "fallback_model", _fallback_endpoint(settings), notify, MAX_ATTEMPTS)
    return FallbackModel(first, second, notify)


def _model_on_this_machine(name: str | None, notify: Callable[[str], None]) -> Model | None:
    if name == "manual":
        return ManualModel()
    prefix, _, file_or_repository = (name or "").partition(":")
    if prefix != "local":
        return None
    from browseruse.models.local import local_model

    return local_model(file_or_repository or None, notify)


def _endpoint(settings: Settings) -> Endpoint:
    return Endpoint(settings.base_url or OPENAI_URL, settings.api_key)


def _fallback_endpoint(settings: Settings) -> Endpoint:
    """What the fallback lacks comes from the first model, but a key goes only to the endpoint that it was given for."""
    first_url = settings.base_url or OPENAI_URL
    url = settings.fallback_base_url or first_url
    url_setting = "fallback_base_url" if settings.fallback_base_url else "base_url"
    if not settings.fallback_api_key and base_url(url) == base_url(first_url):
        return Endpoint(url, settings.api_key, url_setting)
    return Endpoint(url, settings.fallback_api_key, url_setting, "fallback_api_key")


def _hosted_model(
    settings: Settings, name_setting: str, endpoint: Endpoint, notify: Callable[[str], None], attempts: int
) -> HostedModel:
    name = getattr(settings, name_setting) or default_model(endpoint.url)
    if not name:
        raise SetupError(
            f"no model is named for {endpoint.host}: set {variable_of(name_setting)} to one that it serves "
            "(on Azure, the deployment's name)"
        )
    if is_anthropic(endpoint.url) and not endpoint.uses_messages_api:
        notify(f"Anthropic caches prompts only through its own SDK. To pay less, run: {install_command('anthropic')}")
    return HostedModel(
        name,
        endpoint,
        notify,
        setting=name_setting,
        options=settings.model_options,
        prices=_user_prices(settings),
        timeout=settings.model_timeout,
        attempts=attempts,
    )


def _user_prices(settings: Settings) -> tuple[float, float] | None:
    if settings.input_price is None and settings.output_price is None:
        return None
    if settings.input_price is None or settings.output_price is None:
        raise SetupError(f"one price is not enough: set {variable_of('input_price')} and {variable_of('output_price')}")
    return settings.input_price, settings.output_price
