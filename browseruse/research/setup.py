"""What `ask` and `extract` start from: their settings and their model."""

from __future__ import annotations

from typing import Any

from browseruse.core.errors import SetupError
from browseruse.core.settings import Settings, settings_with
from browseruse.models.base import Model


def settings_and_model(
    settings: Settings | None, model: Model | str | None, overrides: dict[str, Any]
) -> tuple[Settings, Model]:
    """Return the settings with `overrides` on top, and the model that was given or that they name."""
    if isinstance(model, str):
        settings = settings_with(settings, overrides | {"model": model})
        return settings, capable_model(settings)
    settings = settings_with(settings, overrides)
    return settings, model or capable_model(settings)


def capable_model(settings: Settings) -> Model:
    """Return the model that the settings name. Raise SetupError for the built-in one, which only picks actions."""
    from browseruse.models.choose import choose_model, uses_starter

    if uses_starter(settings):
        raise SetupError(
            "the built-in model cannot do research or extraction: set OPENAI_API_KEY, "
            "or OPENAI_BASE_URL and BROWSERUSE_MODEL"
        )
    return choose_model(settings)
