"""Prints the outcome of each vector on standard input."""

import base64
import json
import sys

from lacre_webhooks import SignatureVerificationError, construct_event, construct_legacy_event


def run_vector(vector):
    body = base64.b64decode(vector["body_base64"]) if "body_base64" in vector else vector["body"]
    arguments = (body, vector["header"], vector["secrets"])
    try:
        if vector["legacy"]:
            construct_legacy_event(*arguments)
        else:
            construct_event(*arguments, now=vector["now"], tolerance_seconds=vector["tolerance"])
    except SignatureVerificationError as error:
        return error.reason
    except TypeError:
        return "type_error"
    return "ok"


print(json.dumps([run_vector(vector) for vector in json.load(sys.stdin.buffer)]))
