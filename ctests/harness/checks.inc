# shellcheck shell=sh
# The harness of every test script, in POSIX sh so that it also runs in the guests.
#
#   SCRIPT BUILD [CHECK...]     runs those checks, or all
#
# A check is a function. It runs in a subshell, and ends at its first failed command. It also fails if
# it asserts nothing: the "expect" functions and run_with_status count, but not "run" or other set-up.
# shellcheck disable=SC2034 # the scripts that source this file use the variables

build=$(cd "${1:?usage: $0 BUILD [CHECK...]}" && pwd) || exit 2
shift
chosen_checks=$*
here=$(cd "$(dirname "$0")" && pwd)
source=$here
until [ -d "$source/ctests/harness" ] || [ -z "$source" ]; do source=${source%/*}; done
suite=${here#"$source"/}/$(basename "$0" .sh)
suite=${suite#ctests/}

scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
out=$scratch/out err=$scratch/err
tab=$(printf '\t')
callers_path=$PATH
PATH=$build/bin:$build/testbin:$PATH
unset TALLY_BACKEND TALLY_ESTIMATES COST_UNIT
export TALLY_QUIET=1 LC_ALL=C

SKIPPED=77

fail() { echo "$*" >&2; exit 1; }
skip() { echo "$*" >&2; exit $SKIPPED; }

# The mark is a file, so that an assertion also counts within a pipeline or another subshell.
count_assertion() { : >"$scratch/.asserted"; }

run_check() (
    set -e
    # shellcheck disable=SC3040 # dash has no pipefail
    [ -z "${BASH_VERSION:-}" ] || set -o pipefail
    "$1"
    [ -e "$scratch/.asserted" ] || fail "it asserted nothing of its own"
)

# run_checks FUNCTION...
run_checks() {
    failed=0
    # shellcheck disable=SC2086 # one argument for each name
    [ -z "$chosen_checks" ] || set -- $chosen_checks
    for check; do
        [ ! -e "$scratch/.asserted" ] || rm "$scratch/.asserted"
        # In a condition, the shell would ignore set -e.
        run_check "$check" >"$scratch/.log" 2>&1
        case $? in
        0) echo "PASS $suite.$check" ;;
        "$SKIPPED") echo "SKIP $suite.$check: $(tail -n 1 "$scratch/.log")" ;;
        *) echo "FAIL $suite.$check: status $?: $(tail -n 8 "$scratch/.log" | tr '\n' ' ')"; failed=1 ;;
        esac
    done
    return $failed
}

# expect COMMAND...: it succeeds. expect_failure COMMAND...: it does not.
expect() { count_assertion; "$@" || fail "failed: $*"; }
expect_failure() { count_assertion; ! "$@" || fail "succeeded: $*"; }

need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

# capture STATUS COMMAND...
capture() {
    expected=$1
    shift
    status=0
    "$@" >"$out" 2>"$err" || status=$?
    [ $status -eq "$expected" ] || fail "$* ended with $status, not $expected: $(head -n 3 "$err")"
}

# run COMMAND...: the output goes to the files $out and $err.
run() { capture 0 "$@"; }

# run_with_status STATUS COMMAND...: the same, where the status is what is tested.
run_with_status() { count_assertion; capture "$@"; }

# run_in_chromium URL: the page's document, after its scripts ran, goes to $out.
run_in_chromium() {
    browser=$(command -v chromium || command -v chromium-browser) || skip "Chromium is not installed"
    # It does not start as root with its sandbox on. No name resolves: a page must not need any.
    [ "$(id -u)" -ne 0 ] || set -- --no-sandbox "$@"
    run env HOME="$PWD" timeout 120 "$browser" --headless --disable-gpu --disable-quic --no-first-run \
        --disable-sync --disable-background-networking --disable-component-update \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/browser" --dump-dom "$@"
}

# The timer backend counts the same on every machine, so its output can be pinned.
run_on_timer() { run env TALLY_BACKEND=timer "$@"; }

is_x86_guest() { [ -n "${PMU_VM:-}" ] && [ "$(uname -m)" = x86_64 ]; }

# For what qemu-user cannot show.
skip_under_qemu_user() { [ -z "${UNDER_QEMU_USER:-}" ] || skip "$1"; }

# need_library libdw|libiberty
need_library() { grep -qi "BUILT_WITH_$1 1" "$build/generated/build_config.h" || skip "this build lacks $1"; }

need_hwloc() { ! papi_component_avail | grep -q 'lacks hwloc' || skip "this build lacks hwloc"; }

# Two sockets, each with two nodes of three cores with two threads.
run_on_synthetic_machine() {
    need_hwloc
    caches='l3:1(size=8388608) l2:3(size=1048576) l1d:1(size=49152) l1i:1(size=32768)'
    run env HWLOC_SYNTHETIC="pack:2 numa:2(memory=1073741824) $caches core:1 pu:2" "$@"
}

# run_with_cpu_model XML-TEXT COMMAND...: the machine has one CPU of that name, and no caches.
run_with_cpu_model() {
    need_hwloc
    sets='cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
    cat >"$scratch/machine.xml" <<XML
<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
<object type="Machine" os_index="0" $sets allowed_cpuset="0x1" allowed_nodeset="0x1">
<info name="CPUModel" value="$1"/>
<object type="NUMANode" os_index="0" $sets/>
<object type="PU" os_index="0" $sets/>
</object>
</topology>
XML
    shift
    run env HWLOC_LIBXML=0 HWLOC_XMLFILE="$scratch/machine.xml" "$@"
}

expect_line() { count_assertion; grep -qE -e "$1" "$out" || fail "no line matches /$1/"; }
expect_no_line() { count_assertion; ! grep -E -e "$1" "$out" || fail "matches /$1/"; }
expect_error() { count_assertion; grep -qE -e "$1" "$err" || fail "stderr lacks /$1/: $(head -n 3 "$err")"; }
count_lines() { grep -cE -e "$1" "$out" || :; }

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() { count_assertion; [ "$2" = "$3" ] || fail "$1 is '$2', not '$3'"; }

# expect_between WHAT ACTUAL LOWEST HIGHEST
expect_between() {
    count_assertion
    if ! { [ "$2" -ge "$3" ] && [ "$2" -le "$4" ]; }; then fail "$1 is '$2', not $3 to $4"; fi
}

# expect_json EXPRESSION...: each is Python over the output, doc, and its entries by name, named.
expect_json() {
    count_assertion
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

# expect_parsed csv|xml EXPRESSION...: each is Python over the output's rows, or its root element.
expect_parsed() {
    count_assertion
    command -v python3 >/dev/null || skip "there is no python3 to parse $1"
    python3 - "$out" "$@" <<'PYTHON' || exit 1
import csv, sys, xml.etree.ElementTree
if sys.argv[2] == "csv":
    rows = [row for row in csv.reader(open(sys.argv[1], newline=""), strict=True) if row]
else:
    root = xml.etree.ElementTree.parse(sys.argv[1]).getroot()
for expression in sys.argv[3:]:
    if not eval(expression):
        sys.exit("false: " + expression)
PYTHON
}

# expect_bad_numbers UTILITY FLAG NUMBER...: each is refused, and so is what is no number.
expect_bad_numbers() {
    utility=$1 flag=$2
    shift 2
    for number in "$@" '' -1 x 1x 1.5 99999999999999999999; do
        run_with_status 2 "$utility" "$flag" "$number"
        expect_error "^$utility: $flag takes a whole number from [0-9]+ to [0-9]+, not '$number'"
        expect_no_line .
    done
}

# Asks the kernel, not the library, so that a library that lost the PMU fails rather than skips.
need_instruction_counter() {
    set -- /sys/bus/event_source/devices/*/events/instructions \
        /sys/bus/event_source/devices/*/events/inst_retired
    [ -e "$1" ] || [ -e "$2" ] || skip "this machine has no instruction counter"
    need_perf_event
}

# need_no_sanitizer REASON
need_no_sanitizer() { ! grep -qs '^CFLAGS :=.*-fsanitize=' "$build/Makefile" || skip "$1"; }
need_exact_faults() { need_no_sanitizer "a sanitizer adds the page faults of its shadow memory"; }

need_perf_event() {
    skip_under_qemu_user "there is no perf_event_open"
    paranoid=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null) || skip "no perf_event"
    [ "$paranoid" -le 2 ] || [ "$(id -u)" -eq 0 ] || skip "perf_event_paranoid is $paranoid"
    if grep -q '^Seccomp:.*2' /proc/self/status && papi_avail | grep -q '^Backend *: timer'; then
        skip "a seccomp filter blocks perf_event"
    fi
}
