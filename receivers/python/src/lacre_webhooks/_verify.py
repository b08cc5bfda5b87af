import hmac
import json
import re
from collections.abc import Sequence
from typing import NoReturn, TypedDict, cast

from ._arguments import normalize_body, parse_secrets, resolve_clock
from ._errors import SignatureVerificationError

Body = bytes | bytearray | memoryview | str
Secrets = str | Sequence[str | None] | None

_DIGITS_PATTERN = re.compile("[0-9]+")
_HEX_DIGEST_PATTERN = re.compile("[0-9a-fA-F]{64}")
_WHITESPACE = " \t\r\n"


class _Envelope(TypedDict):
    type: str
    event: str
    timestamp: str
    data: object


class Event(_Envelope, total=False):
    """A test request, whose type is "test", has no id."""

    id: str


def construct_event(
    body: Body,
    header: str | None,
    secrets: Secrets,
    *,
    tolerance_seconds: float = 300,
    now: float | None = None,
) -> Event:
    """Verify a `<Brand>-Signature` header and parse the event. `now` is in Unix seconds."""
    body_bytes, keys = normalize_body(body), parse_secrets(secrets)
    now_seconds = resolve_clock(tolerance_seconds, now)
    timestamp, signatures = _parse_header(_require_header(header))
    # Unlike int, float accepts any number of digits.
    skew_seconds = abs(now_seconds - float(timestamp))
    if skew_seconds > tolerance_seconds:
        raise SignatureVerificationError(
            "timestamp_out_of_tolerance",
            f"The signature's timestamp is {skew_seconds:.0f} s from the local clock; "
            f"the tolerance is {tolerance_seconds} s.",
        )
    _verify_signatures(f"{timestamp}.".encode() + body_bytes, keys, signatures)
    return _parse_event(body_bytes)


def construct_legacy_event(body: Body, header: str | None, secrets: Secrets) -> Event:
    """Verify the legacy `X-Webhook-Signature` header, which has no replay protection."""
    body_bytes, keys = normalize_body(body), parse_secrets(secrets)
    name, _, digest = _require_header(header).partition("=")
    if name != "sha256" or not _HEX_DIGEST_PATTERN.fullmatch(digest):
        _raise_malformed_header("The legacy header is not sha256=<64 hex digits>.")
    _verify_signatures(body_bytes, keys, [digest])
    return _parse_event(body_bytes)


def _require_header(header: str | None) -> str:
    if header is not None and not isinstance(header, str):
        raise TypeError("Pass the signature header's value, as a string.")
    text = (header or "").strip(_WHITESPACE)
    if not text:
        raise SignatureVerificationError("missing_header", "The request has no signature header.")
    return text


def _raise_malformed_header(message: str) -> NoReturn:
    raise SignatureVerificationError("malformed_header", message)


def _parse_header(header: str) -> tuple[str, list[str]]:
    parts = [part.split("=", 1) for part in header.split(",") if "=" in part]
    pairs = [(name.strip(_WHITESPACE), value.strip(_WHITESPACE)) for name, value in parts]
    timestamps = {value for name, value in pairs if name == "t"}
    signatures = [value for name, value in pairs if name == "v1" and _HEX_DIGEST_PATTERN.fullmatch(value)]
    if len(timestamps) > 1:
        _raise_malformed_header("The signature header has two different t values.")
    timestamp = next(iter(timestamps), "")
    if not _DIGITS_PATTERN.fullmatch(timestamp):
        _raise_malformed_header("The signature header has no t=<unix seconds>.")
    if not signatures:
        _raise_malformed_header("The signature header has no v1=<64 hex digits>.")
    return timestamp, signatures


def _verify_signatures(signed_content: bytes, keys: list[bytes], signatures: list[str]) -> None:
    for key in keys:
        expected = hmac.digest(key, signed_content, "sha256")
        if any(hmac.compare_digest(expected, bytes.fromhex(signature)) for signature in signatures):
            return
    raise SignatureVerificationError(
        "no_matching_signature",
        "No signature matches. "
        "Check that the secret belongs to this endpoint and that the body is unmodified.",
    )


def _reject_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _parse_event(body_bytes: bytes) -> Event:
    try:
        # Decoded here, since json.loads would accept a BOM and UTF-16 in bytes.
        event = json.loads(body_bytes.decode(), parse_constant=_reject_constant)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise SignatureVerificationError(
            "invalid_json", "The signature is valid, but the body is not a JSON object in UTF-8."
        )
    return cast(Event, event)
