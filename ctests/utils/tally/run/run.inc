# shellcheck shell=bash
# Shared by the tests of tally run, whose programs know nothing of Tally.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "${BASH_SOURCE[0]}")/../reports.inc"
unset PAPI_OUTPUT_DIRECTORY PAPI_EVENTS TALLY_JOB
export OMP_WAIT_POLICY=passive

# compile COMPILER FILE FLAG... <SOURCE: makes ./solver in a new folder.
compile() {
    need_no_sanitizer "a sanitizer's runtime cannot be preloaded"
    need "$1"
    start_with ''
    cat >"$2"
    "$1" -O1 "${@:3}" "$2" -o solver 2>"$err" || skip "$1 cannot build it: $(head -n 1 "$err")"
}
