#!/usr/bin/env bash
# The CPU tables against the kernel's event lists, which the first run fetches from Debian.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"

lists=${XDG_CACHE_HOME:-$HOME/.cache}/tally/linux-source-6.12

# The checker's status for lists that it cannot fetch is that of a skip.
need_lists() { [[ $status != "$SKIPPED" ]] || skip "$(tail -n 1 "$scratch/findings")"; }

tables_agree_with_the_lists() {
    need_lists
    cat "$scratch/findings"
    expect_equal "the checker's status" "$status" 0
}

each_kind_of_mistake_is_refused() {
    need_lists
    cp -r "$source/data" "$scratch"
    cd "$scratch/data" || exit
    sed -i 's/^fp_ret_sse_avx_ops.all 0xf03/fp_ret_sse_avx_ops.all 0x1f03/' vendor/amdzen5.txt
    sed -i 's/^include .*/include skylake/' cpus/graniterapids.txt
    sed -i 's/ICACHE.MISSES/ICACHE.MISS/' cpus/alderlake.txt
    sed -i 's/^cpu .*/& 0x3a/' cpus/haswell.txt
    sed -i 's/PM_BR_CMPL - PM_BR_TAKEN_CMPL/PM_BR_CMPL - PM_BR_MPRED_CMPL/' cpus/power9.txt
    run_with_status 1 "$source/scripts/check-presets" --data .
    expect_error 'vendor/amdzen5.txt is not what the lists give'
    expect_error 'graniterapids: .* which is not in x86/graniterapids'
    expect_error 'alderlake: .* ICACHE.MISS, which the small cores'
    expect_error "haswell: the cpu lines and the lists disagree on .*'intel', 6, 58"
    expect_error 'power9: .* does not fit'
}

docs_give_the_counts() {
    need_lists
    while read -r table presets _; do
        expect grep -F "| \`${table%:}\` | $presets |" "$source/docs/presets.md"
    done <"$scratch/counts"
}

# Tally has no table of its own for Ivy Bridge.
a_site_gets_a_new_cpus_events_from_the_generator() {
    need_lists
    cd "$scratch" || exit
    mkdir -p root/proc
    printf 'vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 62\n' >root/proc/cpuinfo
    run tally-event-tables -o site "$lists" ivytown
    expect_equal head "$(sed -n 2p site/vendor/ivytown.txt)" 'cpu intel 6 0x3e'
    export TALLY_FS_ROOT=$scratch/root
    run_with_status 1 papi_native_avail -e CYCLE_ACTIVITY.STALLS_L1D_PENDING
    run env TALLY_DATA_PATH=/nowhere:site papi_native_avail -e cycle_activity:stalls_l1d_pending
    expect_line 'Event name: +CYCLE_ACTIVITY:STALLS_L1D_PENDING'
    run_with_status 1 tally-event-tables "$lists" pentium
    expect_error 'there is no list pentium, only .*ivytown'
}

"$source/scripts/check-presets" --fetch >"$scratch/counts" 2>"$scratch/findings"
status=$?
run_checks tables_agree_with_the_lists each_kind_of_mistake_is_refused docs_give_the_counts \
    a_site_gets_a_new_cpus_events_from_the_generator
