#!/bin/sh
# tally doctor --validate on an emulated x86 CPU, with the true tables and with wrong codes in them.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"

need_x86_guest() { is_x86_guest || skip "it needs the emulated x86 PMU"; }

failed_events() { awk '/ (FAIL|DEAD|ERROR)$/ { print $1 }' "$out" | sort -u | xargs; }

# validate_on CPU
validate_on() {
    status=0
    taskset -c "$1" tally doctor --validate >"$out" 2>"$err" || status=$?
    expect_equal "what fails on CPU $1" "$(failed_events)" ''
    expect_equal "the exit status" $status 0
    expect_line "^[0-9]+ passed, 0 failed, 0 not validated, on CPU $1$"
    for preset in TOT_INS BR_TKN LD_INS TLB_DM; do expect_line "^PAPI_$preset .* pass$"; done
}

passes_on_a_healthy_cpu() {
    need_x86_guest
    validate_on 0
    case $PMU_VM in
    alderlake) validate_on 1 ;;
    *) expect_line '^PAPI_FP_OPS +dp_256_fma .* pass$' ;;
    esac
}

# The tables are text in the library, so a copy of it can be given other codes of the same length.
fails_on_a_table_with_wrong_codes() {
    need_x86_guest
    case $PMU_VM in
    alderlake*)
        edits='s/\(COND_TAKEN cpu_core 0x\)1c4/\12c4/' wrong='PAPI_BR_NTK PAPI_BR_TKN' ;;
    zen* | trento)
        edits='s/\(^ex_ret_brn_tkn 0xc\)4/\18/' wrong='PAPI_BR_NTK PAPI_BR_TKN' ;;
    *)
        # One width is left out. These presets' notes excuse a fused multiply-add, and nothing else.
        edits='s/\(RETIRED.VECTOR 0x\)fcc7/\1ecc7/' wrong='PAPI_FP_INS PAPI_VEC_INS' ;;
    esac
    for library in "$build"/lib/libpapi.so.*.*; do
        [ ! -L "$library" ] || continue
        sed "$edits" "$library" >"$scratch/${library##*/}" || fail "cannot copy $library"
    done
    run_with_status 1 env LD_LIBRARY_PATH="$scratch" tally doctor --validate
    expect_equal "what fails" "$(failed_events)" "$wrong"
}

run_checks passes_on_a_healthy_cpu fails_on_a_table_with_wrong_codes
