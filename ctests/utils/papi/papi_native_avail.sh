#!/bin/sh
# Tests of papi_native_avail.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

event_row='^\| [^ ]'

software_events_are_listed_and_counted() {
    run papi_native_avail
    for event in TASK-CLOCK PAGE-FAULTS CONTEXT-SWITCHES; do
        expect_line "^\| perf::$event +\|$"
    done
    expect_line "^Total events reported: $(count_lines "$event_row")$"
    expect_no_line '^\|.{0,77}\|$'
}

only_what_opens_is_listed() {
    run_on_timer papi_native_avail --check
    expect_line '^ Native Events in Component: timer$'
    expect_line '^\| perf::TASK-CLOCK +\|$'
    expect_no_line 'perf::INSTRUCTIONS|<NA>'
}

hardware_events_are_listed() {
    need_instruction_counter
    run papi_native_avail -c -i INSTRUCTIONS
    expect_line '^\| perf::INSTRUCTIONS +\|$'
}

names_are_filtered() {
    run papi_native_avail -i faults -x MAJ --noqual --nogroups
    expect_line '^\| perf::PAGE-FAULTS '
    expect_no_line '^\| .*(MAJ|TASK-CLOCK)'
    run papi_native_avail -i NO_SUCH_EVENT
    expect_line '^Total events reported: 0$'
}

one_event_is_described() {
    run papi_native_avail -e perf::PAGE-FAULTS
    expect_line '^Event name: +perf::PAGE-FAULTS$'
    expect_line '^Available: +Yes$'
    run_on_timer papi_native_avail -e perf::INSTRUCTIONS
    expect_line '^Available: +No: .*timer backend'
    run_with_status 1 papi_native_avail -e NO_SUCH_EVENT
    expect_error 'NO_SUCH_EVENT: .'
}

json_agrees_with_the_text() {
    run_on_timer papi_native_avail
    rows=$(count_lines "$event_row")
    run_on_timer papi_native_avail --json
    expect_json "len(named) == $rows" "named['perf::TASK-CLOCK']['component'] == 'timer'" \
        "all(event['available'] for event in doc['events'])"
}

run_checks software_events_are_listed_and_counted only_what_opens_is_listed \
    hardware_events_are_listed names_are_filtered one_event_is_described json_agrees_with_the_text
