"""The certificates that `--trust-cert` names: the form in which Chromium takes them, and the checks that it skips."""

from __future__ import annotations

import base64
import hashlib
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from browseruse.core.errors import SetupError
from browseruse.guards.hosts import Address

PEM_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
VERSION_TAG = 0xA0
FIELDS_BEFORE_THE_KEY = 5  # serial number, signature algorithm, issuer, validity and subject (RFC 5280, 4.1)
LONG_LENGTH = 0x80  # if this bit is set, the other bits count the bytes that hold the length
HANDSHAKE_SECONDS = 5


class CertificateCheck:
    """Verifies the servers that present a trusted key. Chromium accepts any chain that has such a key in it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._certificates = _read_certificates(file)
        self._keys = {_public_key(certificate) for certificate in self._certificates}

    def refusal(self, server: Address) -> str | None:
        """Connect to the server, and return why it is not to be trusted. Return None to let the browser decide."""
        try:
            if self._presents_trusted_key(server):
                self._verify(server)
        except ssl.SSLCertVerificationError as failure:
            return f"{self._file.name} does not vouch for {server.host} (--trust-cert): {failure.verify_message}"
        except OSError:
            return None  # the browser's own error will name the cause
        return None

    def _presents_trusted_key(self, server: Address) -> bool:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        with _handshake(server, context) as connection:
            chain = connection._sslobj.get_unverified_chain()  # type: ignore[attr-defined]  # public from Python 3.13
        certificates = [ssl.PEM_cert_to_DER_cert(each.public_bytes()) for each in chain]
        return any(_public_key(certificate) in self._keys for certificate in certificates)

    def _verify(self, server: Address) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=b"".join(self._certificates))
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the file need not hold a root
        context.check_hostname = False
        with _handshake(server, context) as connection:
            lists_hosts = "subjectAltName" in (connection.getpeercert() or {})
        if lists_hosts:
            context.check_hostname = True
            with _handshake(server, context):
                pass


@contextmanager
def _handshake(server: Address, context: ssl.SSLContext) -> Iterator[ssl.SSLSocket]:
    is_loopback_name = server.host.endswith(".localhost")  # Chromium resolves these by itself
    host = "localhost" if is_loopback_name else server.host
    with (
        socket.create_connection((host, server.port), HANDSHAKE_SECONDS) as plain,
        context.wrap_socket(plain, server_hostname=server.host) as connection,
    ):
        yield connection


def public_key_hashes(file: Path) -> list[str]:
    """Return the SHA-256 of the public key of each certificate in a PEM or DER file, in base64."""
    digests = [hashlib.sha256(_public_key(certificate)).digest() for certificate in _read_certificates(file)]
    return [base64.b64encode(digest).decode() for digest in digests]


def _read_certificates(file: Path) -> list[bytes]:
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
    return certificates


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
