"""Verify webhooks sent by Lacre."""

from ._errors import Reason, SignatureVerificationError
from ._verify import Event, construct_event, construct_legacy_event

__all__ = ["Event", "Reason", "SignatureVerificationError", "construct_event", "construct_legacy_event"]
