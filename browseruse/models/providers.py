"""The providers that we know by their address."""

from __future__ import annotations

from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"

_CHEAP_MODELS = {
    "api.openai.com": "gpt-6-luna",
    "api.deepseek.com": "deepseek-flash",
    "api.anthropic.com": "claude-haiku-5-5",
    "generativelanguage.googleapis.com": "gemini-3.5-flash-lite",
    "dashscope.aliyuncs.com": "qwen3.8-flash",
    "dashscope-intl.aliyuncs.com": "qwen3.8-flash",
    "api.moonshot.ai": "kimi-k2.6",
    "api.moonshot.cn": "kimi-k2.6",
    "api.z.ai": "glm-5.3-flash",
}


def cheap_model(url: str) -> str | None:
    """The model to use when the user names none."""
    return _CHEAP_MODELS.get(urlsplit(url).hostname or "")


def needs_key(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in _CHEAP_MODELS or host == "openrouter.ai" or host.endswith(".openai.azure.com")
