#!/bin/sh
# Tests of papi_multiplex_cost, which writes its files where it runs.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

cd "$scratch" || exit 2
cells="($tab *[0-9]+){2}($tab *[0-9.]+){2}" skipped="(${tab}nan){4}"

expect_sizes() {
    for call in startstop read read_ts accum reset; do
        expect_equal "the sizes in papi_$call.dat" \
            "$(awk '!/^#/ { print $1 }' "papi_$call.dat" | xargs)" "$1"
    done
}

need_kernel_multiplexing() {
    need_perf_event
    papi_avail | grep -q '^Backend *: perf_event' || skip "perf_event does not work here"
}

both_modes_are_timed_at_each_size() {
    need_kernel_multiplexing
    run papi_multiplex_cost -t 5 -m 8 -x 10
    expect_sizes '8 9 10'
    expect_equal rows "$(count_lines "^ +[0-9]+$cells$cells\$")" 15
    expect_line "^#number of events${tab}min cycles$tab.*${tab}sw std dev\$"
    expect_equal 'the file' "$(cat papi_read.dat)" "$(grep -A 4 -F 'PAPI_read()' "$out")"
}

either_mode_can_be_skipped() {
    need_kernel_multiplexing
    run papi_multiplex_cost -t 5 -x 1 -s
    expect_line "^ +1$cells$skipped\$"
    run papi_multiplex_cost -t 5 -x 1 -k
    expect_line "^ +1$skipped$cells\$"
}

the_timer_backend_has_only_rotation() {
    run_on_timer papi_multiplex_cost -t 5 -x 2
    expect_line 'no kernel multiplexing'
    expect_line "^ +2$skipped$cells\$"
    expect_sizes '1 2'
    run_with_status 1 env TALLY_BACKEND=timer papi_multiplex_cost -s
    expect_error 'no kernel multiplexing'
}

running_out_of_events_is_explained() {
    run_on_timer papi_multiplex_cost -t 1 -x 500
    expect_line 'holds only [0-9]+ events'
    run_with_status 1 env TALLY_BACKEND=timer papi_multiplex_cost -m 500
    expect_error 'holds only [0-9]+ events'
}

a_file_that_cannot_be_written_is_a_failure() {
    { mkdir -p blocked/papi_read.dat && cd blocked; } || fail "cannot prepare the folder"
    run_with_status 1 papi_multiplex_cost -t 1 -x 1
    expect_error 'cannot write papi_read.dat'
    expect_line 'PAPI_reset'
}

bad_requests_are_refused() {
    for flag in -m -x -t; do expect_bad_numbers papi_multiplex_cost $flag 0; done
    run_with_status 2 papi_multiplex_cost -m 4 -x 3
    expect_error 'from 4 to'
    run_with_status 2 papi_multiplex_cost -k -s
    expect_error 'nothing to time'
}

run_checks both_modes_are_timed_at_each_size either_mode_can_be_skipped \
    the_timer_backend_has_only_rotation running_out_of_events_is_explained \
    a_file_that_cannot_be_written_is_a_failure bad_requests_are_refused
