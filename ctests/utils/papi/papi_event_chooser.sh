#!/bin/sh
# Tests of papi_event_chooser.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

presets_that_can_join_are_listed() {
    run_on_timer papi_event_chooser PRESET PAPI_TOT_CYC
    expect_line '^    Name        Code    Deriv Description \(Note\)$'
    expect_line '^PAPI_REF_CYC 0x8000006b  No   .*Estimated'
    expect_no_line '^PAPI_(TOT_CYC|TOT_INS)'
    expect_line "^Total events reported: $(count_lines '^PAPI_')\$"
}

natives_that_can_join_are_listed() {
    for runner in run run_on_timer; do
        $runner papi_event_chooser NATIVE perf::PAGE-FAULTS perf::TASK-CLOCK
        expect_line "^perf::MINOR-FAULTS${tab}0x4"
        expect_no_line "^perf::(PAGE-FAULTS|TASK-CLOCK)$tab"
        expect_line "^Total events reported: $(count_lines "${tab}0x4")\$"
    done
}

# Six counters take any event, and a seventh only cycles.
full_counters_leave_no_hardware_event() {
    [ -n "${PMU_VM:-}" ] || skip "it needs the emulated PMU, whose size is known"
    ! is_x86_guest || skip "it needs the size of the emulated Arm PMU"
    need_instruction_counter
    set -- perf::INSTRUCTIONS:u=1 perf::INSTRUCTIONS:u=1:k=0 perf::INSTRUCTIONS:k=0:u=1 \
        perf::PERF_COUNT_HW_INSTRUCTIONS perf::PERF_COUNT_HW_INSTRUCTIONS:u=1
    run papi_event_chooser PRESET "$@"
    expect_line '^PAPI_TOT_INS '
    run papi_event_chooser PRESET "$@" perf::PERF_COUNT_HW_INSTRUCTIONS:u=1:k=0
    expect_no_line '^PAPI_TOT_INS '
    expect_line '^PAPI_TOT_CYC '
}

json_has_the_same_choice() {
    run_on_timer papi_event_chooser --json NATIVE perf::PAGE-FAULTS
    expect_json "named['perf::TASK-CLOCK']['masks'] == []" "'perf::PAGE-FAULTS' not in named"
}

events_that_cannot_be_counted_are_explained() {
    run_with_status 1 env TALLY_BACKEND=timer papi_event_chooser PRESET PAPI_TOT_INS
    expect_error 'PAPI_TOT_INS.*timer backend'
    run_with_status 1 papi_event_chooser NATIVE NO_SUCH_EVENT
    expect_error NO_SUCH_EVENT
    expect_no_line .
}

the_kind_must_come_first() {
    run_with_status 2 papi_event_chooser
    expect_error 'NATIVE or PRESET'
    run_with_status 2 papi_event_chooser PAPI_TOT_CYC
    expect_error "NATIVE or PRESET, not 'PAPI_TOT_CYC'"
}

run_checks presets_that_can_join_are_listed natives_that_can_join_are_listed \
    full_counters_leave_no_hardware_event json_has_the_same_choice \
    events_that_cannot_be_counted_are_explained the_kind_must_come_first
