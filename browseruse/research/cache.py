"""Searches and pages, kept for an hour. A cache that fails costs time, never the run."""

from __future__ import annotations

import hashlib
import json
import logging
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError

from browseruse.core.errors import SetupError, require
from browseruse.core.settings import Settings

T = TypeVar("T")
FORMAT = 1  # part of every entry's name, so releases that differ never read each other's entries
HOUR = 3600

log = logging.getLogger(__name__)


class Store(Protocol):
    failures: type[Exception]

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...


class Cache:
    def __init__(self, settings: Settings) -> None:
        self._store: Store = _Redis(settings.redis_url) if settings.redis_url else _Folder()
        self._warned = False

    def get(self, key: list[str], kind: type[T]) -> T | None:
        try:
            data = self._store.read(_name(key))
            return TypeAdapter(kind).validate_json(data) if data else None
        except (ValidationError, self._store.failures):
            return None

    def put(self, key: list[str], kind: type[T], value: T) -> None:
        try:
            self._store.write(_name(key), TypeAdapter(kind).dump_json(value))
        except self._store.failures as failure:
            if not self._warned:
                log.warning("going on without the cache, which cannot be written: %s", failure)
            self._warned = True


def _name(key: list[str]) -> str:
    return f"v{FORMAT}-{hashlib.sha256(json.dumps(key).encode()).hexdigest()}"


class _Folder:
    failures: type[Exception] = OSError

    def __init__(self) -> None:
        self._folder = Path(require("platformdirs", "research").user_cache_dir("browseruse"), "web")
        with suppress(OSError):
            for file in self._folder.glob("v*"):
                if _stale(file):
                    file.unlink(missing_ok=True)

    def read(self, name: str) -> bytes | None:
        file = self._folder / name
        return None if _stale(file) else file.read_bytes()

    def write(self, name: str, data: bytes) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self._folder / f"{name}.{uuid.uuid4().hex}"
        draft.write_bytes(data)
        draft.replace(self._folder / name)


def _stale(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > HOUR


class _Redis:
    def __init__(self, url: str) -> None:
        redis = require("redis", "research")
        self.failures: type[Exception] = redis.RedisError
        try:
            self._redis = redis.Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2)
        except ValueError:
            raise SetupError("BROWSERUSE_REDIS_URL must look like redis://localhost:6379/0") from None

    def read(self, name: str) -> bytes | None:
        data: bytes | None = self._redis.get(f"browseruse:{name}")
        return data

    def write(self, name: str, data: bytes) -> None:
        self._redis.set(f"browseruse:{name}", data, ex=HOUR)
