"""Validate the caller's arguments. An invalid one raises TypeError before any sender input is read."""

import math
import time


def normalize_body(body: object) -> bytes:
    if isinstance(body, str):
        return body.encode("utf-8", "surrogatepass")
    if isinstance(body, bytes | bytearray | memoryview):
        return bytes(body)
    raise TypeError(
        "The webhook body must be the raw bytes or text of the request, but it was already parsed. "
        "Pass request.get_data() in Flask, request.body in Django or await request.body() in FastAPI."
    )


def parse_secrets(secrets: object) -> list[bytes]:
    secret_list = list(secrets) if isinstance(secrets, list | tuple) else [secrets]
    if not secret_list:
        raise TypeError("The list of webhook secrets is empty. Pass the endpoint's secret.")
    keys = []
    for secret in secret_list:
        if not isinstance(secret, str) or secret.strip() in ("", "whsec_"):
            raise TypeError(
                "A webhook secret is empty, unset or not a string. Pass the endpoint's secret unmodified, "
                "and check that its environment variable is set."
            )
        if "whpk_" in secret:
            raise TypeError("A whpk_ public key is not a secret. Pass the endpoint's secret.")
        keys.append(secret.encode())
    return keys


def resolve_clock(tolerance_seconds: object, now: object) -> int:
    """Validate both arguments, and return `now` in whole Unix seconds."""
    if not isinstance(tolerance_seconds, int | float) or not tolerance_seconds >= 0:
        raise TypeError("tolerance_seconds must be a number that is at least 0. The default is 300.")
    if now is None:
        now = time.time()
    if not isinstance(now, int | float) or not math.isfinite(now):
        raise TypeError("now must be a number of Unix seconds. The default is the system clock.")
    return math.floor(now)
