#!/usr/bin/env bash
# The CPU tables against the kernel's event lists, where scripts/check-presets has them cached.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "$0")/../build/checks.inc"
group=events

# The checker's status for missing lists is that of a skip.
check_tables() {
    command -v python3 >/dev/null || skip "Python is not installed"
    "$source/scripts/check-presets" "$@"
}

# is_refused TABLE SED-SCRIPT MESSAGE
is_refused() {
    local status=0
    cp "$source"/data/cpus/*.txt "$scratch"
    sed -i "$2" "$scratch/$1.txt"
    (check_tables --tables "$scratch") >"$scratch/output" 2>&1 || status=$?
    [[ $status != 77 ]] || skip "$(cat "$scratch/output")"
    [[ $status == 1 ]] || fail "the status is $status"
    grep -F "$3" "$scratch/output" || fail "it did not say: $3"
}

tables_agree_with_the_lists() { check_tables; }

borrowed_encoding_is_refused() {
    is_refused zen5 's/ops.all 0xf03/ops.all 0x1f03/' 'but x86/amdzen5 has 0xf03'
}

inherited_encoding_is_checked() {
    is_refused graniterapids 's/^include .*/include icelake/' 'but x86/graniterapids has'
}

efficiency_core_is_checked() {
    is_refused alderlake 's/ICACHE.MISSES:0x280/ICACHE.MISSES:0x380/' 'ICACHE.MISSES is 0x380'
}

foreign_model_is_refused() {
    is_refused haswell 's/^cpu .*/& 0x3a/' 'the mapfile gives x86/ivybridge'
}

clash_of_counters_is_refused() {
    is_refused power9 's/PM_BR_CMPL - PM_BR_TAKEN_CMPL/PM_BR_CMPL - PM_BR_MPRED_CMPL/' 'does not fit'
}

docs_give_the_counts() {
    check_tables >"$scratch/counts"
    while read -r table presets _; do
        grep -F "| \`${table%:}\` | $presets |" "$source/docs/presets.md" ||
            fail "docs/presets.md does not give $table $presets presets"
    done <"$scratch/counts"
}

run_checks tables_agree_with_the_lists borrowed_encoding_is_refused inherited_encoding_is_checked \
    efficiency_core_is_checked foreign_model_is_refused clash_of_counters_is_refused \
    docs_give_the_counts
