"""Recognising a failure or a success in a JSON answer that came with HTTP 200."""

from __future__ import annotations

import json
import re

from browseruse.core.messages import Json

ERROR_KEYS = ("error", "errors", "userErrors")
FAILURE_WORDS = ("error", "fail", "failed", "failure")
HTTP_STATUS_KEYS = ("code", "status", "statusCode", "status_code")
ERROR_NUMBER_KEYS = ("errcode", "errno", "errorCode", "error_code")  # 0 is success, and for some 200
# Some answers are no JSON: "ERROR: duplicate", or XML whose root, or the first element in it, says so.
PLAIN_ERROR = re.compile(
    r"(?i)\s*(?:error\s*(?::|$)|(?:<\?xml[^>]*>\s*)?(?:<\w+>\s*)?(?:<error>[^<]|<status>(?:error|fail)))"
)
BATCH_ENTRY_KEYS = {"id", "jsonrpc", "data", "result", "error", "errors", "extensions"}


def reports_error(answer: str) -> bool:
    """Whether a JSON answer says that the request failed, as GraphQL, JSON-RPC and many other APIs do with HTTP 200."""
    data = _parsed(answer)
    if data is None:
        return bool(PLAIN_ERROR.match(answer))
    if isinstance(data, list):  # the answers to a batch of calls, unless it is a list of records
        entries = [each for each in data if isinstance(each, dict) and each.keys() <= BATCH_ENTRY_KEYS]
        return any(_is_failure(entry) for entry in entries)
    return isinstance(data, dict) and _is_failure(data)


def lacks_data(answer: str) -> bool:
    """Whether the answer to a read is an error alone. GraphQL may report one beside all the data that was asked for."""
    parsed = _parsed(answer)
    data = parsed.get("data") if isinstance(parsed, dict) else None
    has_all_data = isinstance(data, dict) and bool(data) and None not in data.values()
    return not has_all_data and reports_error(answer)


def reports_success(answer: str) -> bool:
    """Whether a JSON answer says that the request was carried out, or is the record that it made."""
    data = _parsed(answer)
    if not isinstance(data, dict) or _is_failure(data):
        return False
    return data.get("success") is True or data.get("status") == "success" or bool(data.get("id"))


def _parsed(answer: str) -> object:
    try:
        return json.loads(answer)
    except (ValueError, RecursionError):
        return None


def _is_failure(answer: Json) -> bool:
    if _has_errors(answer):
        return True
    if "id" not in answer and _has_failure_status(answer):  # a record has a status and a code of its own
        return True
    data = answer.get("data")
    results = data.values() if isinstance(data, dict) else []  # one for each GraphQL mutation
    return any(isinstance(result, dict) and "id" not in result and _has_errors(result) for result in results)


def _has_errors(answer: Json) -> bool:
    if any(answer.get(key) is False for key in ("ok", "success")):
        return True
    return any(isinstance(answer.get(key), str | list | dict | bool) and answer[key] for key in ERROR_KEYS)


def _has_failure_status(answer: Json) -> bool:
    if answer.get("status") in FAILURE_WORDS:
        return True
    if any(isinstance(answer.get(key), int) and 400 <= answer[key] < 600 for key in HTTP_STATUS_KEYS):
        return True
    return any(isinstance(answer.get(key), int) and answer[key] not in (0, 200) for key in ERROR_NUMBER_KEYS)
