#!/bin/sh
# Runs the Fortran test programs, on the host and in the guest.
#
#   ftests/programs.sh BUILD
set -u
build=$(cd "${1:?usage: $0 BUILD}" && pwd) || exit 2
ftests=$(cd "$(dirname "$0")" && pwd)
if ! grep -q '^FC := .' "$build/Makefile"; then
    echo "SKIP fortran/programs: configure found no Fortran compiler"
    exit 0
fi
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
unset PAPI_MULTIPLEX PAPI_REPORT PAPI_HL_VERBOSE
export PAPI_EVENTS=perf::PAGE-FAULTS PAPI_OUTPUT_DIRECTORY="$scratch"

for source in "$ftests"/*.[fF] "$ftests"/*.f90; do
    name=$(basename "${source%.*}")
    "$build/testbin/fortran_$name" 2>"$scratch/$name.errors" ||
        echo "FAIL fortran/$name: status $?: $(head -n 5 "$scratch/$name.errors" | tr '\n' ' ')"
done

# expect NAME PATTERN FILE
expect() {
    if grep -qE "$2" "$3"; then
        echo "PASS fortran/regions/$1"
    else
        echo "FAIL fortran/regions/$1: nothing matches $2"
    fi
}

cat "$scratch"/papi_hl_output/*.json | tr -d '\n' >"$scratch/report"
expect report_has_the_faults_under_the_trimmed_name \
    '"name": *"two words",[^]]{0,300}"perf::PAGE-FAULTS": *\{ *"sum": *"10[0-2][0-9]"' \
    "$scratch/report"
expect perror_trims_its_prefix '^second stop: ' "$scratch/regions.errors"
