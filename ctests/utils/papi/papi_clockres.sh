#!/bin/sh
# Tests of papi_clockres.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

every_clock_has_a_cost_and_a_resolution() {
    run_on_timer papi_clockres
    for clock in real_cyc real_usec real_nsec virt_cyc virt_usec virt_nsec; do
        expect_line "^PAPI_get_$clock: min [0-9.]+  max [0-9.]+\$"
        expect_line "^PAPI_get_$clock : +[0-9.]+ +[0-9.]+\$"
    done
}

a_step_is_at_least_one_unit_and_one_reading() {
    run papi_clockres --json
    expect_json "len(doc['clocks']) == 6" \
        "all(0 <= c['cost']['min'] <= c['cost']['mean'] <= c['cost']['max'] for c in doc['clocks'])" \
        "all(c['resolution'] >= 0.999 * max(1, c['cost']['mean']) for c in doc['clocks'])" \
        "all(c['resolution_is_upper_bound'] == (c['cost']['min'] > 0) for c in doc['clocks'])"
}

run_checks every_clock_has_a_cost_and_a_resolution a_step_is_at_least_one_unit_and_one_reading
