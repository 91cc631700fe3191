#!/bin/sh
# Tests of papi_cost. They check its arithmetic, never a speed.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

every_call_is_timed() {
    for runner in run run_on_timer; do
        $runner papi_cost -t 50
        expect_line '^Total cost for loop latency over 50 iterations$'
        for call in start/stop read read_ts accum reset; do
            expect_line "^Total cost for PAPI_$call \(2 counters\) over 50 iterations\$"
        done
        for label in 'min cycles   ' 'max cycles   ' 'mean cycles  ' 'std deviation'; do
            expect_equal "lines of $label" "$(count_lines "^$label: [0-9.]+\$")" \
                "$(count_lines '^Total cost')"
        done
        expect_no_line '% cycles|counts$|deviations'
    done
}

the_events_suit_the_machine() {
    run_on_timer papi_cost -t 1
    expect_line 'perf::TASK-CLOCK and perf::PAGE-FAULTS, with the timer backend'
    expect_line 'no derived event'
    expect_no_line 'nan|inf'
}

hardware_counters_are_preferred() {
    need_instruction_counter
    run papi_cost -t 1
    expect_line 'PAPI_TOT_CYC and PAPI_TOT_INS'
}

percentiles_lie_in_order() {
    run papi_cost -t 200 -p
    expect_equal percentiles "$(count_lines '^(25|50|75|99)% cycles   : [0-9]+$')" \
        $((4 * $(count_lines '^Total cost')))
    expect_equal 'values out of order' "$(awk '
        /^min / { last = $4 + 0 } /^max / { max = $4 + 0 }
        /^mean / && ($4 < last || $4 > max) { print }
        /% cycles/ { if ($4 < last || $4 > max) print; last = $4 + 0 }' "$out")" ''
}

# Of two samples, each lies 0.71 deviations from their mean.
two_samples_have_known_statistics() {
    run papi_cost -t 2 -s
    expect_line '^0-------1-------'
    expect_equal 'wrong lines' "$(awk '
        function differs(a, b) { return a - b > 0.001 || b - a > 0.001 }
        /^min / { min = $4 } /^max / { max = $4 }
        /^mean / && differs($4, (min + max) / 2) { print }
        /^std / && differs($3, (max - min) * 0.70710678118655) { print }
        /^  [0-9]/ && (NF != 10 || $1 != (max > min) || $2 != 0) { print }' "$out")" ''
}

the_histogram_holds_every_call() {
    run papi_cost -t 200 -d -b 5
    tables=$(count_lines '^Total cost')
    expect_between bins "$(count_lines ' counts$')" "$tables" $((5 * tables))
    expect_equal calls "$(awk '/ counts$/ { sum += $(NF - 1) } END { print sum }' "$out")" \
        $((200 * tables))
}

bad_numbers_are_refused() {
    expect_bad_numbers papi_cost -t 0
    expect_bad_numbers papi_cost -b 0
}

run_checks every_call_is_timed the_events_suit_the_machine hardware_counters_are_preferred \
    percentiles_lie_in_order two_samples_have_known_statistics the_histogram_holds_every_call \
    bad_numbers_are_refused
