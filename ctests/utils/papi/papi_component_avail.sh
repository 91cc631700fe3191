#!/bin/sh
# Tests of papi_component_avail.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

active_names() { sed -n '/^Active components:$/,$s/^Name:   \([^ ]*\) .*/\1/p' "$out"; }

perf_event_is_the_default() {
    need_perf_event
    run papi_component_avail
    expect_line '^Compiled-in components:$'
    expect_equal "the first active component" "$(active_names | head -n 1)" perf_event
    expect_line '^ {32}PMUs supported: perf'
}

the_other_backend_is_disabled_with_a_reason() {
    run_on_timer papi_component_avail
    expect_equal "the first active component" "$(active_names | head -n 1)" timer
    active_names | grep -x perf_event && fail "is active too"
    sed -n '/^Name:   perf_event /{n;p;}' "$out" | grep -q '^   \\-> Disabled: .' ||
        fail "perf_event has no reason"
}

totals_agree_with_the_listings() {
    run papi_native_avail
    natives=$(sed -n 's/^Total events reported: //p' "$out")
    run papi_avail -a
    presets=$(count_lines '^PAPI_')
    run papi_component_avail -d
    expect_equal natives "$(awk '$1 == "Native:" { sum += $2 } END { print sum }' "$out")" "$natives"
    expect_line "^ {32}Native: [0-9]+, Preset: $presets, Counters: [0-9]+$"
    expect_line "^ {32}Number of preset events:$tab$presets$"
}

json_gives_state_and_reason() {
    run_on_timer papi_component_avail --json
    expect_json "named['timer']['active'] and named['timer']['reason'] is None" \
        "named['timer']['preset_events'] == 2" \
        "not named['perf_event']['active'] and named['perf_event']['reason']"
}

run_checks perf_event_is_the_default the_other_backend_is_disabled_with_a_reason \
    totals_agree_with_the_listings json_gives_state_and_reason
