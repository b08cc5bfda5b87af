"""Prints the mean time in milliseconds to verify and parse the event in a file."""

import sys
from pathlib import Path
from time import perf_counter

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "receivers/python/src"))

from lacre_webhooks import construct_event

file, header, secret, event_type, seconds = sys.argv[1:]
body = Path(file).read_bytes()


def verify_event() -> None:
    if construct_event(body, header, secret)["type"] != event_type:
        sys.exit(f"The event's type is not {event_type}.")


verify_event()
call_count, started_at = 0, perf_counter()
while call_count == 0 or perf_counter() - started_at < float(seconds):
    verify_event()
    call_count += 1
print((perf_counter() - started_at) * 1000 / call_count)
