"""The values that a request carries, whatever its encoding."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from email import message_from_bytes, policy
from functools import cached_property
from urllib.parse import parse_qsl, unquote, urlsplit

from browseruse.core.text import contains_words, normalize
from browseruse.core.values import is_a_reading_of, same_value

MAX_BODY_BYTES = 2_000_000  # a larger body counts as unreadable
MIN_MENTION_LENGTH = 3  # a shorter value could stand amid other text by chance
SEPARATORS = ":;|&=\n\t"  # between the values of a body that has no known structure
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
LINE_BREAK = re.compile(r"(?i)</?(?:br|p|div|li|h\d)\b[^<>]*>")
GRAPHQL_QUERY = re.compile(r"\s*(?:query\b|\{)")


@dataclass
class Payload:
    url: str
    body: bytes | None  # None if the browser does not tell it, as for a form with a file
    content_type: str = ""

    @property
    def is_readable(self) -> bool:
        return self.body is not None and len(self.body) <= MAX_BODY_BYTES

    def holds(self, value: str) -> bool:
        """Whether one of its fields is `value`, apart from formatting."""
        if any(same_value(value, each) or is_a_reading_of(value, each) for each in self.fields):
            return True
        if self._holds_as_json(value):
            return True
        wanted = re.escape(normalize(value))
        separator = f"[{re.escape(SEPARATORS)}]"
        between_separators = re.compile(rf"(?:^|{separator}) ?{wanted} ?(?:$|{separator})")
        return any(between_separators.search(normalize(each)) for each in self.fields)

    def may_hold(self, value: str) -> bool:
        """Whether it holds `value`, or might. Of a body that is not in UTF-8, only the ASCII values can be told."""
        is_garbled = any("\ufffd" in each for each in self.fields)
        return not self.is_readable or (is_garbled and not value.isascii()) or self.holds(value)

    def mentions(self, value: str) -> bool:
        """Whether `value` is a field, or stands as whole words within one."""
        if len(value.strip()) < MIN_MENTION_LENGTH and value.isascii():
            return bool(value.strip()) and value in self.fields
        return self.holds(value) or any(contains_words(each, value) for each in self.fields)

    @property
    def is_graphql_query(self) -> bool:
        """Whether it only reads, although it is sent by POST."""
        operations = self._json if isinstance(self._json, list) else [self._json]
        queries = [each.get("query") if isinstance(each, dict) else None for each in operations]
        return bool(queries) and all(_is_graphql_query(query) for query in queries)

    def _holds_as_json(self, value: str) -> bool:
        """Whether `value` is JSON, as typed into an editor for it, and a part of the body is just that."""
        wrapped = _parse_json(f"[{value}]")
        if not isinstance(wrapped, list) or len(wrapped) != 1:
            return False
        return any(part == wrapped[0] for part in _parts(self._json))

    @cached_property
    def _text(self) -> str:
        return self.body.decode(errors="replace") if self.body and self.is_readable else ""

    @cached_property
    def _json(self) -> object:
        return _parse_json(self._text)

    @cached_property
    def fields(self) -> list[str]:
        """The values in its address and its body."""
        address = urlsplit(self.url)
        fields = [value for _, value in parse_qsl(address.query)]
        fields += [unquote(segment) for segment in address.path.split("/") if segment]
        for value in self._body_values():
            fields += _readings(value)
        return list(dict.fromkeys(fields))

    def _body_values(self) -> list[str]:
        if self.content_type.startswith("multipart/") and self.body and self.is_readable:
            return list(_multipart_values(self.body, self.content_type))
        if self._json is not None:
            return list(_leaves(self._json))
        values = [value for _, value in parse_qsl(self._text)]
        if "urlencoded" in self.content_type and values:
            return values
        return [*values, self._text, *re.split(f"[{re.escape(SEPARATORS)}]", self._text)]


def _is_graphql_query(query: object) -> bool:
    return isinstance(query, str) and bool(GRAPHQL_QUERY.match(query)) and not re.search(r"\bmutation\b", query)


def _parse_json(text: str) -> object:
    """Return the object or array that `text` holds, or None. Numbers stay as they were written."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(text, parse_int=_Number, parse_float=_Number)
    except (ValueError, RecursionError):
        return None


@dataclass
class _Number:
    text: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Number) and Decimal(self.text) == Decimal(other.text)


def _parts(data: object) -> Iterator[object]:
    """Yield all that an object or an array holds, at any depth."""
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        for each in data:
            yield each
            yield from _parts(each)


def _leaves(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        data = list(data.values())
    if isinstance(data, list):
        for each in data:
            yield from _leaves(each)
    elif isinstance(data, _Number):
        yield data.text
    elif isinstance(data, str):
        yield data


def _multipart_values(body: bytes, content_type: str) -> Iterator[str]:
    header = f"Content-Type: {content_type}\r\n\r\n".encode()
    for part in message_from_bytes(header + body, policy=policy.HTTP).iter_parts():
        content = part.get_payload(decode=True)
        if part.get_filename():
            yield str(part.get_filename())
        elif isinstance(content, bytes):
            yield content.decode(errors="replace")


def _readings(value: str) -> list[str]:
    """Return the value, and the text within it if it is itself JSON or HTML, as an editor's content is."""
    readings = [value, *_leaves(_parse_json(value))]
    if "<" in value or "&" in value:
        with_line_breaks = LINE_BREAK.sub("\n", value)
        readings.append(html.unescape(TAG.sub("", with_line_breaks)))
    return readings
