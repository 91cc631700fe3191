#!/bin/sh
# Runs Debian's PAPI utilities on Tally, and holds their output against that of ours.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

# shellcheck source=ctests/harness/debian_papi.inc
. "$(dirname "$0")/../../harness/debian_papi.inc"

library=$(cd "$build/lib" && pwd)
if is_x86_guest; then
    tools=
    echo "the x86 guest has no copy of Debian's programs" >"$scratch/why"
elif [ -n "${PMU_VM:-}" ]; then
    tools=/peer/usr/bin
else
    tools=$(debian_papi_tools 2>"$scratch/why") || tools=
fi
cd "$scratch" || exit 2

need_tools() {
    [ -n "$tools" ] || skip "$(tr '\n' ' ' <"$scratch/why")"
    grep -q 'libpapi\.so\.7\.[0-3]' "$tools/papi_avail" || skip "papi-tools is not for PAPI 7"
}

# Another PAPI may be installed, but LD_LIBRARY_PATH comes first.
run_debian() {
    need_tools
    program=$tools/$1
    shift
    run env LD_LIBRARY_PATH="$library" "$program" "$@"
}

# expect_agreement PATTERN UTILITY ARGUMENT...: the parts of the output that match are the same.
expect_agreement() {
    pattern=$1
    shift
    run_debian "$@"
    grep -oE -e "$pattern" "$out" >theirs || fail "Debian's $* prints nothing like /$pattern/"
    run "$@"
    grep -oE -e "$pattern" "$out" >ours
    expect diff theirs ours
}

version_has_the_same_form() {
    expect_agreement '^PAPI Version: 7\.' papi_version
}

presets_agree() {
    expect_agreement '^PAPI_[A-Z0-9_]+ +0x[0-9a-f]+ +(Yes|No) +(Yes|No)' papi_avail
    expect_agreement '^PAPI_[A-Z0-9_]+ +0x[0-9a-f]+' papi_avail -a
    # On PAPI too, Debian's program takes --cache and --cnd for -c, and --mem for --br.
    for class in br fp ins idl l1 l2 l3 msc tlb; do
        expect_agreement '^PAPI_[A-Z0-9_]+' papi_avail --$class
    done
}

natives_agree() {
    expect_agreement '^\| [a-z_]+::[^ ]+|^ Native Events in Component: .*' papi_native_avail
}

machine_facts_agree() {
    expect_agreement '^(Vendor|Model|CPUID|Total|SMT|Cores|Sockets|NUMA|Max Mult|Fast).*' papi_avail
}

components_agree() {
    expect_agreement '^Name: +[a-z_]+|^(Compiled-in|Active) components:|Native: [0-9]+, Preset: .*' \
        papi_component_avail
}

counts_are_made() {
    run_debian papi_command_line perf::TASK-CLOCK PAPI_TOT_CYC
    expect_line "^perf::TASK-CLOCK : ${tab}[1-9]"
    expect_line "^PAPI_TOT_CYC : ${tab}[1-9]"
}

# An estimate's formula holds the clock rate, which may be measured anew in each run.
definitions_agree() {
    expect_agreement '^name,.*|^PAPI_[A-Z0-9_]+,[A-Z_]+|".*' papi_decode
}

# PAPI 7.0 ends before code -28.
error_texts_agree() {
    expect_agreement '^Error code +-?(1?[0-9]|2[0-7]): .*' papi_error_codes
}

choices_agree() {
    expect_agreement '^PAPI_[A-Z0-9_]+ +0x[0-9a-f]+|^Total events.*' \
        papi_event_chooser PRESET perf::PAGE-FAULTS
    expect_agreement "^[^ ]+$tab|^Total events.*" papi_event_chooser NATIVE perf::PAGE-FAULTS
}

xml_agrees() {
    expect_agreement '<(vendor|model|cpuID|threads|cores|sockets|nodes|total|component|event|modifier).*' \
        papi_xml_event_info
}

caches_agree() {
    need_hwloc
    export HWLOC_SYNTHETIC='l2:2(size=1048576) l1d:1(size=49152) l1i:1(size=32768) core:1 pu:1'
    expect_agreement '^L[1-4] .*Cache:|^  (Total size|Line size|Number of Lines).*' papi_mem_info
}

devices_agree() {
    need_hwloc
    run papi_component_avail
    grep -q '^Name: *sysdetect' "$out" ||
        skip "Debian's program insists on a component called sysdetect, and this build has none"
    export HWLOC_SYNTHETIC='pack:2 numa:2(memory=1073741824) l2:3(size=1048576) l1d:1 l1i:1 core:1 pu:2'
    expect_agreement '^[A-Z][A-Za-z0-9 ]{37}: .*|Status: .*|\([0-9]+\)$' papi_hardware_avail
}

clocks_agree() {
    [ -z "${PMU_VM:-}" ] || skip "Debian's program reads the clocks for too long to be emulated"
    expect_agreement '^PAPI_get_(real|virt)_(cyc|usec) :' papi_clockres
}

# Debian's program gives up without PAPI_TOT_INS.
the_same_calls_are_timed() {
    need_instruction_counter
    expect_agreement '^Total cost for (loop|PAPI_[a-z_/]+ \(2).*' papi_cost -t 100
}

# Debian's -x is one more than the largest set.
multiplexed_tables_agree() {
    run_debian papi_multiplex_cost -t 10 -x 4
    cut -f 1 papi_*.dat | grep -v '^###' >theirs
    rm papi_*.dat
    run papi_multiplex_cost -t 10 -x 3
    expect_equal sizes "$(cut -f 1 papi_*.dat | grep -v '^###')" "$(cat theirs)"
    expect_equal rows "$(grep -c '^ *[1-3]$' theirs)" 15
}

run_checks version_has_the_same_form presets_agree natives_agree machine_facts_agree \
    components_agree counts_are_made definitions_agree error_texts_agree choices_agree xml_agrees \
    caches_agree devices_agree clocks_agree the_same_calls_are_timed multiplexed_tables_agree
