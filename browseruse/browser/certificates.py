"""Read the certificates that `--trust-cert` names, in the form in which Chromium takes them."""

from __future__ import annotations

import base64
import hashlib
import re
import ssl
from pathlib import Path

from browseruse.core.errors import SetupError

PEM_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
VERSION_TAG = 0xA0
FIELDS_BEFORE_THE_KEY = 5  # serial number, signature algorithm, issuer, validity and subject (RFC 5280, 4.1)
LONG_LENGTH = 0x80  # if this bit is set, the other bits count the bytes that hold the length


def public_key_hashes(file: Path) -> list[str]:
    """Return the SHA-256 of the public key of each certificate in a PEM or DER file, in base64."""
    try:
        content = file.read_bytes()
    except OSError as failure:
        raise SetupError(f"cannot read the certificate {file}: {failure.strerror}") from None
    try:
        certificates = [base64.b64decode(block) for block in PEM_CERTIFICATE.findall(content)] or [content]
        for certificate in certificates:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificate)  # only to check it
    except (ssl.SSLError, ValueError):
        raise SetupError(f"{file} holds no certificate: give --trust-cert a PEM or DER file, not a key") from None
    digests = [hashlib.sha256(_public_key(certificate)).digest() for certificate in certificates]
    return [base64.b64encode(digest).decode() for digest in digests]


def _public_key(certificate: bytes) -> bytes:
    """Return the SubjectPublicKeyInfo of a valid certificate. The standard library has no call for it."""
    position, _ = _content_of(certificate, 0)  # into the certificate
    position, _ = _content_of(certificate, position)  # into its signed part
    if certificate[position] == VERSION_TAG:
        _, position = _content_of(certificate, position)
    for _ in range(FIELDS_BEFORE_THE_KEY):
        _, position = _content_of(certificate, position)
    _, end = _content_of(certificate, position)
    return certificate[position:end]


def _content_of(der: bytes, position: int) -> tuple[int, int]:
    """Return where the content of the DER value at `position` starts and ends."""
    length = der[position + 1]
    start = position + 2
    if length & LONG_LENGTH:
        size = length - LONG_LENGTH
        length = int.from_bytes(der[start : start + size])
        start += size
    return start, start + length
