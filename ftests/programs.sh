#!/bin/sh
# Runs the Fortran test programs, which print their own results, and checks what they leave behind.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../ctests/harness/checks.inc"

if ! grep -q '^FC := .' "$build/Makefile"; then
    echo "SKIP $suite: configure found no Fortran compiler"
    exit 0
fi
unset PAPI_MULTIPLEX PAPI_REPORT PAPI_HL_VERBOSE
export PAPI_EVENTS=perf::PAGE-FAULTS PAPI_OUTPUT_DIRECTORY="$scratch"

for file in "$here"/*.[fF] "$here"/*.f90; do
    name=$(basename "${file%.*}")
    "fortran_$name" 2>"$scratch/$name.errors" ||
        echo "FAIL ftests/$name: status $?: $(head -n 5 "$scratch/$name.errors" | tr '\n' ' ')"
done

report_has_the_faults_under_the_trimmed_name() {
    cat "$scratch"/papi_hl_output/*.json | tr -d '\n' >"$out"
    expect_line '"name": *"two words",[^]]{0,300}"perf::PAGE-FAULTS": *\{ *"sum": *"10[0-2][0-9]"'
}

perror_trims_its_prefix() { expect grep '^second stop: ' "$scratch/regions.errors"; }

run_checks report_has_the_faults_under_the_trimmed_name perror_trims_its_prefix
