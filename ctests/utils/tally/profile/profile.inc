# shellcheck shell=bash
# Shared by the tests of tally report on recordings.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

# recording PYTHON: writes perf.data in a new folder, with the functions of profiles.py.
recording() { start_with "from profiles import *"$'\n'"$1"; }

# expect_profile "OPTION..." EXPRESSION...: each is Python over the JSON report, doc, and
# by(KEY, FIGURE), which maps each row's KEY to its FIGURE.
expect_profile() {
    count_assertion
    # shellcheck disable=SC2086 # the options are words
    run timeout 60 tally report --json $1
    shift
    python3 - "$out" "$@" <<'PYTHON' || exit 1
import json, sys
doc = json.load(open(sys.argv[1]))
def by(key, figure="weight"):
    return {row[key]: row[figure] for row in doc["rows"]}
for expression in sys.argv[2:]:
    if not eval(expression):
        sys.exit(f"false: {expression}; the rows start {doc['rows'][:4]}")
PYTHON
}
