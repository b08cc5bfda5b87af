from typing import Literal

Reason = Literal[
    "missing_header",
    "malformed_header",
    "timestamp_out_of_tolerance",
    "no_matching_signature",
    "invalid_json",
]


class SignatureVerificationError(Exception):
    """The request failed verification. Respond with status 400."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason: Reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
