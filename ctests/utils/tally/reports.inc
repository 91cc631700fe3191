# shellcheck shell=bash
# Shared by the tests of the tally command. Each check runs in an empty folder of its own.
tally_tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=ctests/harness/checks.inc
. "$tally_tests/../../harness/checks.inc"
export PYTHONPATH=$tally_tests PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1

# start_with PYTHON: writes reports with the functions of reports.py.
start_with() {
    command -v python3 >/dev/null || skip "there is no python3 to write reports"
    cd "$(mktemp -d "$scratch/check.XXXXXX")" || fail "cannot make a folder"
    python3 -c "from reports import *"$'\n'"$1" || fail "cannot write the reports"
}

# expect_report EXPRESSION...: each is Python over the JSON output, doc; its regions by path, at;
# and figures(PATH, METRIC, "FIGURE...").
expect_report() {
    count_assertion
    python3 - "$out" "$@" <<'PYTHON' || exit 1
import json, sys
from reports import HOSTILE_NAMES
doc = json.load(open(sys.argv[1]))
at = {region["path"]: region for region in doc["regions"]}
def figures(path, metric, names):
    return [at[path]["metrics"][metric][name] for name in names.split()]
for expression in sys.argv[2:]:
    if not eval(expression):
        sys.exit("false: " + expression)
PYTHON
}
