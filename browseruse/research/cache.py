"""Searches and pages, kept for an hour. A cache that fails costs time, never the run."""

from __future__ import annotations

import hashlib
import json
import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError

from browseruse.core.errors import SetupError, require
from browseruse.core.files import writing
from browseruse.core.settings import Settings

T = TypeVar("T")
FORMAT = 1  # part of every entry's name, so releases that differ never read each other's entries
LIFETIME_SECONDS = 3600
REDIS_TIMEOUT_SECONDS = 2

log = logging.getLogger(__name__)


class _Store(Protocol):
    errors: tuple[type[Exception], ...]  # what `read` and `write` raise when the store is down

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...


class Cache:
    """Keeps values in Redis if the settings name one, and else in the user's cache folder."""

    def __init__(self, settings: Settings) -> None:
        self._store: _Store = _RedisStore(settings.redis_url) if settings.redis_url else _FolderStore()
        self._warned = False

    def get(self, key: list[str], kind: type[T]) -> T | None:
        """Return the value for `key`, or None if it is missing, too old or damaged."""
        try:
            data = self._store.read(_entry_name(key))
        except self._store.errors:
            return None
        try:
            return TypeAdapter(kind).validate_json(data) if data else None
        except ValidationError:
            return None

    def put(self, key: list[str], kind: type[T], value: T) -> None:
        """Keep a value. If the store is down, warn once and go on."""
        try:
            self._store.write(_entry_name(key), TypeAdapter(kind).dump_json(value))
        except self._store.errors as failure:
            if not self._warned:
                log.warning("going on without the cache, which cannot be written: %s", failure)
            self._warned = True


def _entry_name(key: list[str]) -> str:
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    return f"v{FORMAT}-{digest}"


class _FolderStore:
    errors: tuple[type[Exception], ...] = (OSError, SetupError)

    def __init__(self) -> None:
        cache_folder = require("platformdirs", "research").user_cache_dir("browseruse")
        self._folder = Path(cache_folder, "web")
        with suppress(OSError):
            for file in self._folder.glob("v*"):
                if _has_expired(file):
                    file.unlink(missing_ok=True)

    def read(self, name: str) -> bytes | None:
        file = self._folder / name
        return None if _has_expired(file) else file.read_bytes()

    def write(self, name: str, data: bytes) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with writing(self._folder / name) as draft:
            draft.write_bytes(data)


def _has_expired(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > LIFETIME_SECONDS


class _RedisStore:
    def __init__(self, url: str) -> None:
        redis = require("redis", "research")
        self.errors: tuple[type[Exception], ...] = (redis.RedisError,)
        try:
            self._redis = redis.Redis.from_url(
                url, socket_timeout=REDIS_TIMEOUT_SECONDS, socket_connect_timeout=REDIS_TIMEOUT_SECONDS
            )
        except ValueError:
            raise SetupError("BROWSERUSE_REDIS_URL must look like redis://localhost:6379/0") from None

    def read(self, name: str) -> bytes | None:
        data: bytes | None = self._redis.get(f"browseruse:{name}")
        return data

    def write(self, name: str, data: bytes) -> None:
        self._redis.set(f"browseruse:{name}", data, ex=LIFETIME_SECONDS)
