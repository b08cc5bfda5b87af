import os

from flask import Flask, request

from lacre_webhooks import SignatureVerificationError, construct_event

app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 2 * 1024 * 1024
secret = os.environ["WEBHOOK_SECRET"]


@app.post("/webhooks")
def receive() -> tuple[dict[str, str], int]:
    try:
        event = construct_event(request.get_data(), request.headers.get("Lacre-Signature"), secret)
    except SignatureVerificationError as error:
        return {"code": error.reason}, 400
    print("received", event["type"], event.get("id"), flush=True)
    return {"code": "handled"}, 200
