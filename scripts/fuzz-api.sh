#!/bin/sh
# Runs schemathesis against a new server. Arguments go to `schemathesis run`, such as --max-examples 200.
# The server dials the URLs that are generated, so both run in a network namespace that has only loopback.
set -eu

if [ "${1:-}" != --isolated ]; then
  command -v schemathesis >/dev/null || { echo 'schemathesis is not on the PATH: see CONTRIBUTING.md.' >&2; exit 1; }
  node "$(dirname "$0")/ensure-built.mjs"
  exec unshare --map-root-user --net sh "$0" --isolated "$@"
fi
shift

interfaces=$(PATH="$PATH:/usr/sbin:/sbin" && ip link set lo up && ip -brief link show up | cut -d ' ' -f 1)
[ "$interfaces" = lo ] || { echo 'This network namespace has more than loopback.' >&2; exit 1; }

lacre="$(cd "$(dirname "$0")/.." && pwd)/dist/cli/main.js"
api_key=an-admin-key-for-this-run-only
url=http://127.0.0.1:7420
work_directory=$(mktemp -d)
cd "$work_directory"
# With an empty environment, so that no LACRE_ variable points it at real data.
env -i LACRE_API_KEY=$api_key "$(command -v node)" "$lacre" serve --max-endpoints 10000 >log 2>&1 &
server_pid=$!
trap 'kill $server_pid; wait $server_pid; grep "\"level\":\"error\"" log >&2 || true; rm -rf "$work_directory"' EXIT
timeout 60 sh -c 'until grep -q listening log; do sleep 0.2; done' || { cat log >&2; exit 1; }

# Generated ids match no endpoint, so operations on an endpoint get the id of a real one.
create_endpoint() {
  curl -sSf --noproxy 127.0.0.1 $url/v1/webhook_endpoints -H "Authorization: Bearer $api_key" --json "$1" | cut -d '"' -f 4
}
pull_endpoint_id=$(create_endpoint '{"kind":"pull"}')
cat >schemathesis.toml <<END
[checks.negative_data_rejection]
expected-statuses = ["4xx"]

[[operations]]
include-operation-id = ["updateEndpoint", "rotateSecret", "testEndpoint", "recoverEndpoint", "replayEndpoint"]
parameters = { "path.id" = "$(create_endpoint '{"url":"https://receiver.test/"}')" }

[[operations]]
include-operation-id = "acknowledgeDeliveries"
parameters = { "path.id" = "$pull_endpoint_id" }

# A pull may wait for a minute by design, and would use up the run.
[[operations]]
include-operation-id = "pullDeliveries"
parameters = { "path.id" = "$pull_endpoint_id", "body.wait_seconds" = 0 }
END

NO_PROXY=127.0.0.1 schemathesis run $url/openapi.json --header "Authorization: Bearer $api_key" \
  --checks not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,negative_data_rejection \
  --max-examples 25 --max-time 300 --seed 1 "$@"
