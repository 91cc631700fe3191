#!/bin/sh
# Runs bench/stress.c at a small size, and checks the figures that are counts and not times.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"

cell() { awk -v row="$1" -v column="$2" '$1 == row { print $(column + 1) }' "$out"; }

cycles_leave_no_descriptor_or_mapping() {
    run stress 2 2 20
    expect_line '^cycles 20 -?[0-9]+ 0 0$'
    expect_line '^sets 2( [0-9]+\.[0-9]+){3} -?[0-9]+$'
}

a_read_takes_no_more_instructions_in_a_crowd() {
    [ -n "${PMU_VM:-}" ] || skip "only the emulated PMU counts exactly"
    run env COST_UNIT=instructions stress 20 100 1
    expect_between "a read" "$(cell alone 2)" 20 "$(cell alone 3)"
    expect_equal "a read beside threads" "$(cell threads 2)" "$(cell alone 2)"
    expect_equal "a read beside sets" "$(cell sets 2)" "$(cell alone 2)"
}

run_checks cycles_leave_no_descriptor_or_mapping a_read_takes_no_more_instructions_in_a_crowd
