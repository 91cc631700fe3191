# shellcheck shell=sh
# Shared by the tests of the utilities. A check is a function that ends at its first failed
# expectation. The script's $1 is the build folder.

build=${1:?usage: $0 BUILD}
suite=utils/$(basename "$0" .sh)
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out err=$scratch/err
PATH=$(cd "$build" && pwd)/bin:$(cd "$build" && pwd)/testbin:$PATH
unset TALLY_BACKEND TALLY_ESTIMATES COST_UNIT
export TALLY_QUIET=1 LC_ALL=C
# shellcheck disable=SC2034 # for the scripts that source this file
tab=$(printf '\t')

SKIPPED=77

fail() { echo "$*"; exit 1; }
skip() { echo "$*"; exit $SKIPPED; }

# run_checks FUNCTION...
run_checks() {
    failed=0
    for check; do
        why=$("$check" 2>&1)
        case $? in
        0) echo "PASS $suite/$check" ;;
        "$SKIPPED") echo "SKIP $suite/$check: $why" ;;
        *) echo "FAIL $suite/$check: $(printf %s "$why" | tr '\n' ' ')"; failed=1 ;;
        esac
    done
    return $failed
}

# run_with_status STATUS COMMAND...: the output goes to the files $out and $err.
run_with_status() {
    expected=$1
    shift
    "$@" >"$out" 2>"$err"
    status=$?
    [ $status -eq "$expected" ] || fail "$* ended with $status, not $expected: $(head -n 3 "$err")"
}

run() { run_with_status 0 "$@"; }

# The timer backend counts the same on every machine, so its output can be pinned.
run_on_timer() { run env TALLY_BACKEND=timer "$@"; }

expect_line() { grep -qE -e "$1" "$out" || fail "no line matches /$1/"; }
expect_no_line() { ! grep -E -e "$1" "$out" || fail "matches /$1/"; }
expect_error() { grep -qE -e "$1" "$err" || fail "stderr lacks /$1/: $(head -n 3 "$err")"; }
count_lines() { grep -cE -e "$1" "$out"; }

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() { [ "$2" = "$3" ] || fail "$1 is '$2', not '$3'"; }

# expect_between WHAT ACTUAL LOWEST HIGHEST
expect_between() {
    if ! { [ "$2" -ge "$3" ] && [ "$2" -le "$4" ]; }; then fail "$1 is '$2', not $3 to $4"; fi
}

# expect_json EXPRESSION...: each is Python over the output, doc, and its entries by name, named.
expect_json() {
    command -v python3 >/dev/null || skip "there is no python3 to parse JSON"
    python3 - "$out" "$@" <<'PYTHON' || exit 1
import json, sys
doc = json.load(open(sys.argv[1], encoding="utf-8"))
named = {entry["name"]: entry for entry in doc.get("events", doc.get("components", []))}
for expression in sys.argv[2:]:
    if not eval(expression):
        sys.exit("false: " + expression)
PYTHON
}

# Asks the kernel, not the library, so that a library that lost the PMU fails rather than skips.
need_instruction_counter() {
    set -- /sys/bus/event_source/devices/*/events/instructions \
        /sys/bus/event_source/devices/*/events/inst_retired
    [ -e "$1" ] || [ -e "$2" ] || skip "this machine has no instruction counter"
    need_perf_event
}

need_perf_event() {
    paranoid=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null) || skip "no perf_event"
    [ "$paranoid" -le 2 ] || [ "$(id -u)" -eq 0 ] || skip "perf_event_paranoid is $paranoid"
    if grep -q '^Seccomp:.*2' /proc/self/status && papi_avail | grep -q '^Backend *: timer'; then
        skip "a seccomp filter blocks perf_event"
    fi
}
