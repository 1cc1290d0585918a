"""The providers that are known by their address."""

from __future__ import annotations

from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_HOST = "api.anthropic.com"

_DEFAULT_MODELS = {
    "api.openai.com": "gpt-6-luna",
    "api.deepseek.com": "deepseek-flash",
    ANTHROPIC_HOST: "claude-haiku-5-5",
    "generativelanguage.googleapis.com": "gemini-3.5-flash-lite",
    "dashscope.aliyuncs.com": "qwen3.8-flash",
    "dashscope-intl.aliyuncs.com": "qwen3.8-flash",
    "api.moonshot.ai": "kimi-k3.1-pro",
    "api.moonshot.cn": "kimi-k3.1-pro",
    "api.z.ai": "glm-5.3-flash",
}


def default_model(url: str) -> str | None:
    """Return a cheap model of the provider at `url`, for a user who names none."""
    return _DEFAULT_MODELS.get(_host(url))


def needs_key(url: str) -> bool:
    """Return whether the provider at `url` is known to refuse requests without a key."""
    host = _host(url)
    return host in _DEFAULT_MODELS or host == "openrouter.ai" or host.endswith(".openai.azure.com")


def is_anthropic(url: str) -> bool:
    """Return whether `url` is at Anthropic itself, and not at a gateway."""
    return _host(url) == ANTHROPIC_HOST


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""
