"""What `ask` and `extract` start from: their settings and their model."""

from __future__ import annotations

from typing import Any

from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings, settings_with
from browseruse.models.base import Model


def settings_and_model(
    settings: Settings | None, model: Model | str | None, given: dict[str, Any]
) -> tuple[Settings, Model]:
    if isinstance(model, str):
        given, model = given | {"model": model}, None
    settings = settings_with(settings, given)
    return settings, model or capable_model(settings)


def capable_model(settings: Settings) -> Model:
    """The model that the settings name, unless it is the built-in one, which only picks a browser's actions."""
    from browseruse.models.choose import choose_model, uses_starter

    if uses_starter(settings):
        raise SetupError(
            "the built-in model cannot do research or extraction: set OPENAI_API_KEY, "
            "or OPENAI_BASE_URL and BROWSERUSE_MODEL (see docs/models.md)"
        )
    return choose_model(settings)
