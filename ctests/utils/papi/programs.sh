#!/bin/sh
# Tests of the example and the benchmark, which users run too.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

cell() { awk -v row="$1" -v column="$2" '$1 == row { print $(column + 1) }' "$out"; }

example_charges_the_faults_to_the_first_touch() {
    need_exact_faults
    page_kib=$(awk '/^KernelPageSize/ { print $2; exit }' /proc/self/smaps)
    pages=$((2048 * 2048 * 8 / 1024 / page_kib))
    run traversal
    expect_between "faults of the first touch" "$(cell perf::PAGE-FAULTS 1)" $pages $((pages + 10))
    expect_between "faults by rows" "$(cell perf::PAGE-FAULTS 2)" 0 10
    expect_line '^perf::PAGE-FAULTS .* exact$'
    expect_line '^PAPI_TOT_CYC( +[1-9][0-9]*){3}  (exact|scaled|estimated)$'
}

benchmark_counts_instructions() {
    need_instruction_counter
    [ "$(id -u)" -eq 0 ] || [ "$paranoid" -le 1 ] || skip "this user may not count the kernel"
    run env COST_UNIT=instructions PAPI_OUTPUT_DIRECTORY="$scratch" cost PAPI_TOT_INS PAPI_TOT_CYC
    expect_equal rows "$(cut -d ' ' -f 1 "$out" | xargs)" \
        "first_reading read getppid_read accum reset start_stop getppid_start_getppid_stop getppid \
empty_pair real_nsec region region_by_variable floor_read_syscall"
    expect_between "a read" "$(cell read 1)" 20 "$(cell start_stop 1)"
    expect_between "an empty pair" "$(cell empty_pair 1)" 1 "$(cell start_stop 1)"
}

run_checks example_charges_the_faults_to_the_first_touch benchmark_counts_instructions
